import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Refusal } from "../../../core/refusal.ts";
import { announce } from "../connection.ts";
import { store } from "../store.ts";
import { Button, Problem } from "./parts.tsx";

const shown = store<string | Refusal | undefined>(undefined);
const SHOWN_MS = 5000;

/** Good news fades. A refusal stays until it is dismissed. */
export function toast(news: string | Refusal): void {
  shown.set(news);
  if (typeof news === "string") setTimeout(() => shown.get() === news && shown.set(undefined), SHOWN_MS);
}

/** Whether an action is under way, and a way to start one whose refusal becomes a toast. */
export function useAction(): [boolean, (action: () => Promise<unknown>) => void] {
  const [busy, setBusy] = useState(false);
  const start = (action: () => Promise<unknown>): void => {
    setBusy(true);
    shown.set(undefined);
    void action()
      .catch(toast)
      .finally(() => {
        setBusy(false);
        announce();
      });
  };
  return [busy, start];
}

export function Toasts(): VNode {
  const news = shown.use();
  return (
    <div class="toast" aria-live="polite">
      {typeof news === "object" ? <Problem error={news} /> : news && <p class="notice good">{news}</p>}
      {news && (
        <Button kind="quiet" aria-label="Dismiss" onClick={() => shown.set(undefined)}>
          ✕
        </Button>
      )}
    </div>
  );
}
