import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Dialog } from "./dialog.tsx";
import { Button } from "./parts.tsx";

interface Props {
  /** On the button that opens the dialog, and on the one that submits it. */
  action: string;
  title: string;
  kind?: "plain" | "primary" | "danger";
  /** The label of a text to ask for. Without one, the dialog only confirms. */
  label?: string;
  optional?: boolean;
  onSubmit(text: string, fields: Record<string, string>): Promise<unknown>;
  children?: ComponentChildren;
}

/** A button that asks before it acts. */
export function Prompt({ action, title, kind = "plain", label, optional, onSubmit, children }: Props): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button kind={kind} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {action}
      </Button>
      {open && (
        <Dialog
          {...{ title, action, danger: kind === "danger" }}
          onSubmit={(fields) => onSubmit(fields.text ?? "", fields)}
          onClose={() => setOpen(false)}
        >
          {children}
          {label && (
            <label class="field">
              {label}
              <textarea name="text" rows={4} required={!optional} autofocus />
            </label>
          )}
        </Dialog>
      )}
    </>
  );
}
