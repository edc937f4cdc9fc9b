import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatDuration } from "../../../core/duration.ts";
import type { Page } from "../../../core/page.ts";
import { count } from "../../../core/plain.ts";
import type { Span } from "../../../fleet/record.ts";
import { href } from "../route.ts";
import { Card, type Tone } from "../ui/parts.tsx";
import { type Bar, IDLE_MINUTES, lanesOf, type Stretch, stretchesOf, ticksOf } from "./lanes.ts";

const OUTCOMES = {
  landed: { mark: "✓", tone: "good" },
  refused: { mark: "✕", tone: "bad" },
  running: { mark: "▸", tone: "accent" },
  done: { mark: "○", tone: "plain" },
  killed: { mark: "■", tone: "plain" },
  failed: { mark: "!", tone: "warn" },
} satisfies Record<string, { mark: string; tone: Tone }>;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

function kindOf({ outcome }: Span): keyof typeof OUTCOMES {
  return outcome in OUTCOMES ? (outcome as keyof typeof OUTCOMES) : "failed";
}

function clock(at: number): string {
  return new Date(at).toLocaleString("en", { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}

function offset(ms: number): string {
  if (ms < 60_000) return `${ms / 1000}s`;
  const parts = [`${Math.floor(ms / 3_600_000)}h`, `${Math.floor(ms / 60_000) % 60}m`, `${(ms / 1000) % 60}s`];
  return parts.filter((part) => !part.startsWith("0")).join(" ");
}

function summary({ span, from, to }: Bar): string {
  return `${span.worker} · ${span.role} · ${span.outcome} · ${formatDuration(to - from)}`;
}

export function Timeline({ timeline }: { timeline: Page<Span> }): VNode | null {
  const [, tick] = useState(0);
  const [chosen, setChosen] = useState<number>();
  const running = timeline.rows.some(({ end }) => end === null);
  useEffect(() => {
    const timer = running ? setInterval(() => tick(Date.now()), 500) : undefined;
    return () => clearInterval(timer);
  }, [running]);
  const stretches = stretchesOf(timeline.rows, Date.now());
  const stretch = stretches.find(({ from }) => from === chosen) ?? stretches[0];
  if (!stretch) return null;
  const picker = stretches.length > 1 && (
    <select
      aria-label={`Run. A gap of ${IDLE_MINUTES} minutes starts a new one`}
      value={stretch.from}
      onChange={(event) => setChosen(Number(event.currentTarget.value))}
    >
      {stretches.map(({ from, bars }) => (
        <option key={from} value={from}>
          {clock(from)} · {count(bars.length, "call")}
        </option>
      ))}
    </select>
  );
  const about = (
    <>
      <span class="small muted">
        {!picker && `${clock(stretch.from)} · ${count(stretch.bars.length, "call")} · `}
        {formatDuration(stretch.to - stretch.from)}
        {timeline.total > timeline.rows.length &&
          ` · only the newest ${timeline.rows.length} of ${timeline.total} calls`}
      </span>
      {picker}
    </>
  );
  return (
    <Card title="Timeline" actions={about}>
      <Lanes key={stretch.from} stretch={stretch} />
    </Card>
  );
}

function Lanes({ stretch }: { stretch: Stretch }): VNode {
  const [call, setCall] = useState<string>();
  const lanes = lanesOf(stretch);
  const picked = stretch.bars.find(({ span }) => span.call === call);
  const length = (stretch.to - stretch.from) * 1.02;
  const percent = (ms: number): string => `${(100 * ms) / length}%`;
  const ticks = ticksOf(length, 8).filter((at) => at < length * 0.95);
  // One stop for Tab, and arrows within, since a run may have a thousand calls.
  const stop = picked ?? lanes[0]?.tracks[0]?.[0];
  const move = (key: string, from: HTMLButtonElement): boolean => {
    const all = [...(from.closest(".lanes")?.querySelectorAll("button") ?? [])];
    if (key in STEPS) all[all.indexOf(from) + (STEPS[key] ?? 0)]?.focus();
    return key in STEPS;
  };
  const button = (bar: Bar): VNode => {
    const { span } = bar;
    const { mark, tone } = OUTCOMES[kindOf(span)];
    const label = `${summary(bar)}${span.debt ? ` · ${span.debt}` : ""}`;
    return (
      <button
        key={span.call}
        type="button"
        class={`span ${tone} ${span.role === "work" ? "" : "helps"} ${span.end === null ? "grows" : ""}`}
        style={{ left: percent(bar.from - stretch.from), width: percent(bar.to - bar.from) }}
        tabIndex={bar === stop ? 0 : -1}
        aria-label={label}
        aria-pressed={bar === picked}
        title={label}
        onFocus={() => setCall(span.call)}
        onClick={() => setCall(span.call)}
        onKeyDown={(event) => move(event.key, event.currentTarget) && event.preventDefault()}
      >
        <b>{mark}</b> {span.role !== "work" && <b>{span.role} </b>}
        {span.debt?.replace(/^debt\//, "")}
      </button>
    );
  };
  return (
    <>
      <div class="lanes">
        <div class="lane-ticks small muted" aria-hidden="true">
          {ticks.map((at) => (
            <span key={at} style={{ left: percent(at) }}>
              {offset(at)}
            </span>
          ))}
        </div>
        {lanes.map(({ worker, tracks }) => (
          <div key={worker} class="lane">
            <h3>{worker}</h3>
            <div class="lane-tracks">
              {tracks.map((track, at) => (
                <div key={at} class="lane-track">
                  {track.map(button)}
                </div>
              ))}
            </div>
          </div>
        ))}
      </div>
      <div class="lane-foot small">
        <p class={picked ? "" : "muted"}>
          {picked ? summary(picked) : "Choose a call for details. Arrow keys move between calls."}{" "}
          {picked?.span.debt && <a href={href("debts", picked.span.debt)}>{picked.span.debt}</a>}
        </p>
        <p class="cluster muted">
          {Object.entries(OUTCOMES).map(([name, { mark, tone }]) => (
            <span key={name}>
              <b class={`lane-key ${tone}`}>{mark}</b> {name}
            </span>
          ))}
          <span>
            <b class="lane-key plain helps" /> plan, review or other
          </span>
        </p>
      </div>
    </>
  );
}
