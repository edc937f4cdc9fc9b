import type { VNode } from "preact";
import { store } from "../store.ts";

const tick = store(0);
setInterval(() => tick.set(Date.now()), 20_000);

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

export function Ago({ at }: { at: string }): VNode {
  tick.use();
  const ms = Date.now() - Date.parse(at);
  const unit = UNITS.find(([, size]) => ms >= size);
  return (
    <time dateTime={at} title={at}>
      {unit ? `${Math.floor(ms / unit[1])}${unit[0]} ago` : "just now"}
    </time>
  );
}
