const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Timers overflow a little past 24 days. */
const LONGEST = 24 * UNITS.d;

export const DURATION_FORM = "a duration such as 90s, 5m or 1h30m, up to 24d";

/** Milliseconds, or undefined when the text is not a positive duration with a unit. */
export function parseDuration(text: string, longest = LONGEST): number | undefined {
  let total = 0;
  const rest = text.toLowerCase().replace(/(\d+(?:\.\d+)?)(ms|[dhms])/gy, (_, amount, unit: keyof typeof UNITS) => {
    total += Number(amount) * UNITS[unit];
    return "";
  });
  return rest === "" && total >= 1 && total <= longest ? Math.round(total) : undefined;
}

/** The largest unit that fits, such as `18s` or `2.5h`. */
export function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => ms >= size) ?? ["ms", 1];
  const amount = ms / size;
  return `${amount < 10 ? Number(amount.toFixed(1)) : Math.round(amount)}${unit}`;
}
