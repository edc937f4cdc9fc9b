import stringWidth from "string-width";
import type { Spend } from "../../core/budget.ts";
import type { Progress } from "../../core/context.ts";
import { oneLine } from "../../core/plain.ts";
import { runSpendText } from "./spend.ts";

/** The fields of a run's events that the panel shows. */
interface RunEvent extends Progress {
  debt?: string;
  title?: string;
  worker?: string;
  attempt?: number;
  stage?: string;
  provider?: string;
  until?: string | number;
  spent?: Spend;
  totals?: { landed: number; waiting: number; open: number };
}

interface Row {
  stage: string;
  name: string;
  worker: string;
  attempt: number;
  /** When it entered its stage. */
  since: number;
}

const UNDER_WAY = ["planning", "working", "checking", "reviewing", "landing"];
const BAR_WIDTH = 20;
const WORKER_WIDTH = 16;
/** Below this, a row keeps only its stage, name and age. */
const NARROW = 50;
const LONGEST_TEXT = 400;

const graphemes = new Intl.Segmenter();

/** What a run is doing now, folded from its events and laid out for a terminal of any size. */
export class Panel {
  readonly #rows = new Map<string, Row>();
  readonly #pauses = new Map<string, number>();
  readonly #started: number;
  #totals: RunEvent["totals"];
  #spent: Spend | undefined;

  constructor(now: number) {
    this.#started = now;
  }

  /** False when the panel shows all that the event says, so that it needs no line of its own. */
  take(progress: Progress, now: number): boolean {
    const { debt, title, worker, attempt, stage, provider, until, spent, totals } = progress as RunEvent;
    this.#totals = totals ?? this.#totals;
    this.#spent = spent ?? this.#spent;
    if (provider && until) this.#pauses.set(clean(provider), new Date(until).getTime());
    if (!debt || !stage) return true;
    if (!UNDER_WAY.includes(stage) && stage !== "failed") {
      this.#rows.delete(debt);
      return true;
    }
    const before = this.#rows.get(debt);
    const since = before?.stage === stage && before.attempt === (attempt ?? 0) ? before.since : now;
    this.#rows.set(debt, {
      stage,
      name: clean(title || debt),
      worker: clean(worker ?? ""),
      attempt: attempt ?? 0,
      since,
    });
    return stage === "failed" || until !== undefined;
  }

  /** At most `height` lines of at most `width` cells, free of anything that a terminal acts on. */
  lines(width: number, height: number, now: number, stopping = false): string[] {
    const pauses = [...this.#pauses]
      .filter(([, until]) => until > now)
      .map(([provider, until]) => `⧗ ${provider} is paused for ${clock(until - now + 999)}`);
    const notes = [...(stopping ? ["⧗ Stopping; work is being kept"] : []), ...pauses];
    const head = [...this.#heading(width, now), ...notes];
    const rows = [...this.#rows.values()];
    const room = Math.max(0, height - head.length);
    const shown = rows.length > room ? rows.slice(0, Math.max(0, room - 1)) : rows;
    const workers = Math.min(WORKER_WIDTH, Math.max(0, ...shown.map(({ worker }) => stringWidth(worker))));
    const rest = rows.length > shown.length ? [`  … ${rows.length - shown.length} more`] : [];
    return [...head, ...shown.map((row) => rowLine(row, width, workers, now)), ...rest]
      .slice(0, Math.max(0, height))
      .map((line) => cut(line, width));
  }

  #heading(width: number, now: number): string[] {
    const tail = [clock(now - this.#started), ...(this.#spent ? [runSpendText(this.#spent)] : [])].join(" · ");
    if (!this.#totals) return [tail];
    const { landed, waiting, open } = this.#totals;
    const all = landed + waiting + open;
    const counts = `${landed}/${all} landed${waiting > 0 ? `, ${waiting} for you` : ""}`;
    const whole = `${counts} · ${tail}`;
    if (whole.length > width) return [counts, tail];
    const size = Math.min(BAR_WIDTH, width - whole.length - 1);
    if (size < 5 || all === 0) return [whole];
    const cells = (amount: number): number => Math.floor((size * amount) / all);
    const filled = "█".repeat(cells(landed)).padEnd(cells(landed + waiting), "▒");
    return [`${filled.padEnd(size, "░")} ${whole}`];
  }
}

function rowLine({ stage, name, worker, attempt, since }: Row, width: number, workers: number, now: number): string {
  const age = clock(now - since);
  if (width < NARROW) return `${stage.padEnd(9)} ${age} ${name}`;
  const who = cut(worker, workers);
  const gap = " ".repeat(workers - stringWidth(who));
  return `  ${stage.padEnd(9)} ${age.padStart(5)}  ${who}${gap}  ${attempt > 0 ? `try ${attempt}` : "     "}  ${name}`;
}

function clean(text: string): string {
  return oneLine(text, LONGEST_TEXT);
}

function cut(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = "";
  let used = 0;
  for (const { segment } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used >= width) break;
    kept += segment;
  }
  return width > 0 ? `${kept}…` : "";
}

function clock(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const two = (amount: number): string => `${Math.floor(amount) % 60}`.padStart(2, "0");
  if (seconds < 3600) return `${Math.floor(seconds / 60)}:${two(seconds)}`;
  return `${Math.floor(seconds / 3600)}h${two(seconds / 60)}`;
}
