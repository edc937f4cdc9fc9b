import type { Span } from "../../../fleet/record.ts";

export interface Bar {
  span: Span;
  from: number;
  to: number;
}

export interface Lane {
  worker: string;
  /** Calls that overlap are on different tracks. */
  tracks: Bar[][];
}

export interface Stretch {
  from: number;
  to: number;
  bars: Bar[];
}

export const IDLE_MINUTES = 10;

/** The journal names no runs, so a long time with no call parts one from the next. The newest comes first. */
export function stretchesOf(spans: Span[], now: number): Stretch[] {
  const bars = spans.map((span) => {
    const from = Date.parse(span.start);
    return { span, from, to: Math.max(from + 1, span.end === null ? now : Date.parse(span.end)) };
  });
  const stretches: Stretch[] = [];
  for (const bar of bars.sort((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && bar.from - last.to < IDLE_MINUTES * 60_000) {
      last.bars.push(bar);
      last.to = Math.max(last.to, bar.to);
    } else stretches.push({ from: bar.from, to: bar.to, bars: [bar] });
  }
  return stretches.reverse();
}

export function lanesOf({ bars }: Stretch): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const bar of bars) {
    const { worker } = bar.span;
    const lane = lanes.get(worker) ?? { worker, tracks: [] };
    lanes.set(worker, lane);
    const free = lane.tracks.find((track) => (track.at(-1)?.to ?? 0) <= bar.from);
    if (free) free.push(bar);
    else lane.tracks.push([bar]);
  }
  return [...lanes.values()].sort((a, b) => a.worker.localeCompare(b.worker));
}

const STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];

/** Round offsets, in milliseconds, that cut `length` into at most `most` parts. */
export function ticksOf(length: number, most: number): number[] {
  const seconds = length / 1000 / most;
  const step = 1000 * (STEPS.find((one) => one >= seconds) ?? Math.ceil(seconds / 86_400) * 86_400);
  return Array.from({ length: Math.ceil(length / step) }, (_, at) => at * step);
}
