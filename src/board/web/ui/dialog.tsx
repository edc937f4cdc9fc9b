import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Refusal } from "../../../core/refusal.ts";
import { announce } from "../connection.ts";
import { Button, Problem } from "./parts.tsx";

interface Props {
  title: string;
  /** The label of the button that submits. */
  action: string;
  danger?: boolean;
  /** The dialog closes when this resolves. A refusal shows in it, and what was typed stays. */
  onSubmit(fields: Record<string, string>): Promise<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

/** A modal form, open for as long as it is drawn. */
export function Dialog({ title, action, danger, onSubmit, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Refusal>();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const submit = (form: HTMLFormElement): void => {
    if (busy) return;
    setBusy(true);
    void onSubmit(Object.fromEntries(new FormData(form)) as Record<string, string>)
      .then(close, setError)
      .finally(() => {
        setBusy(false);
        announce();
      });
  };
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        {error && <Problem error={error} />}
        <div class="cluster end">
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" kind={danger ? "danger" : "primary"} busy={busy}>
            {action}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
