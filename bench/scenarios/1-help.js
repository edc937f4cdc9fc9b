export const title = "`--help`";

export function prepare() {
  return { budgets: { time: 1.5 }, sample: (keiyaku) => keiyaku(["--help"]) };
}
