import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const name = (number) => `repair-part-${number}-${(number % 65536).toString(16).padStart(4, "0")}`;

/** A scenario that times four verbs on a ledger of `size` debts in chains of three. */
export function ledgerScenario(size, budgets) {
  return (stage) => {
    const folder = join(stage.root, ".keiyaku/debts");
    const at = new Date().toISOString();
    mkdirSync(folder, { recursive: true });
    for (let n = 0; n < size; n++) {
      const front = [
        `id: debt/${name(n)}\ntitle: Repair part ${n}\nstate: ${n % 5 ? "open" : "done"}\npriority: ${n % 4}`,
        `needs: [${n % 3 ? `debt/${name(n - 1)}` : ""}]\ncreatedAt: ${at}\nupdatedAt: ${at}`,
      ];
      writeFileSync(join(folder, `${name(n)}.md`), `---\n${front.join("\n")}\n---\nIt is broken.\n`);
    }
    // `add` comes last, as it grows the ledger.
    return [["ready"], ["next"], ["show", `debt/${name(1)}`], ["add", "Repair one more"]].map((args) => ({
      title: `\`debt ${args[0]}\`, ${size.toLocaleString("en")} debts`,
      budgets,
      sample: (keiyaku) => keiyaku(["debt", ...args]),
    }));
  };
}
