import type { Progress } from "../core/context.ts";
import { Panel } from "../text/fleet/panel.ts";
import { painted, STDERR, write } from "./output.ts";

export interface LiveView {
  show(progress: Progress): void;
  /** Erases the panel. What scrolled above it stays. */
  close(): void;
}

const TICK_MS = 1000;
const SETTLE_MS = 50;
/** From the second column, because tmux copies the screen to its history when it is erased from the top left. */
const ERASE = "\r \x1b[J\r";

/**
 * Keeps a panel below the lines that scroll. Between frames the cursor is visible and rests on a blank line above the
 * panel, so no kind of exit can leave it hidden, and lines that rewrap when the window narrows are still erased.
 */
export function liveView(signal: AbortSignal): LiveView {
  const terminal = process.stderr;
  const panel = new Panel(performance.timeOrigin);
  let finished = "";
  let closed = false;
  let timer: NodeJS.Timeout | undefined;
  let due = false;

  const draw = (): void => {
    clearTimeout(timer);
    due = false;
    const [width, height] = [(terminal.columns || 80) - 1, (terminal.rows || 24) - 1];
    const lines = closed ? [] : panel.lines(width, height, Date.now(), signal.aborted);
    // With wrapping off, a terminal that counts a character wider than we do still keeps each line to one row.
    const body = `\x1b[?25l\x1b[?7l\n${painted(STDERR, lines.join("\n"))}\x1b[${lines.length}A\r\x1b[?7h\x1b[?25h`;
    write(STDERR, ERASE + finished + (lines.length > 0 ? body : ""));
    finished = "";
    if (!closed) timer = setTimeout(draw, TICK_MS).unref();
  };
  const drawSoon = (): void => {
    if (due) return;
    due = true;
    clearTimeout(timer);
    timer = setTimeout(draw, SETTLE_MS).unref();
  };
  const close = (): void => {
    if (closed) return;
    closed = true;
    terminal.off("resize", drawSoon);
    signal.removeEventListener("abort", drawSoon);
    draw();
  };

  // A window that has closed cannot say its size, and the run must still stop cleanly.
  terminal.on("error", () => {}).on("resize", drawSoon);
  signal.addEventListener("abort", drawSoon);
  process.once("exit", close);
  return {
    show(progress) {
      if (panel.take(progress, Date.now()) && progress.message) finished += `${painted(STDERR, progress.message)}\n`;
      if (closed) draw();
      else drawSoon();
    },
    close,
  };
}
