import { setTimeout as sleep } from "node:timers/promises";

const FIRST_MS = 1000;
const LONGEST_BACK_OFF_MS = 300_000;
/** Longer than the five hours after which subscriptions renew their allowance. */
const PATIENCE_MS = 6 * 3_600_000;

/** One provider's outage, which all its workers wait out together. */
export class Pause {
  /** When calls may start again, in milliseconds since 1970. */
  until = 0;
  #since: number | undefined;
  #faults = 0;

  /**
   * Takes note that a call which began at `startedAt` was turned away.
   * It is `shared` if a pause already covers it, and `hopeless` if the outage would outlast our patience.
   */
  fault(startedAt: number, retryAfterMs: number | undefined, now: number): "paused" | "shared" | "hopeless" {
    // Calls that were under way together met the same fault, so the back-off grows once for all of them.
    const news = startedAt >= this.until;
    const backOff = news ? Math.min(FIRST_MS * 2 ** this.#faults, LONGEST_BACK_OFF_MS) : 0;
    // A service that keeps asking for next to no wait is soon backed off from as well.
    const wait = retryAfterMs === undefined ? backOff : Math.max(retryAfterMs, backOff / 32);
    this.#since ??= now;
    if (now + wait - this.#since > PATIENCE_MS) return "hopeless";
    if (news) this.#faults++;
    if (!news && now + wait <= Math.max(now, this.until)) return "shared";
    this.until = now + wait;
    return "paused";
  }

  /** The provider has served a call. */
  served(): void {
    this.#since = undefined;
    this.#faults = 0;
  }

  /** Waits until the pause is over or `pointless` says so. It reads the clock, since timers stand still in a suspend. */
  async wait(signal: AbortSignal, pointless: () => unknown): Promise<void> {
    while (Date.now() < this.until && !signal.aborted && !pointless()) {
      await sleep(Math.min(Math.max(this.until - Date.now(), 1), 250));
    }
    signal.throwIfAborted();
  }
}
