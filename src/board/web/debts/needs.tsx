import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useOperation } from "../api.ts";
import { Button } from "../ui/parts.tsx";

interface Props {
  needs: string[];
  /** The debt that is being edited. */
  own: string | undefined;
  onChange(needs: string[]): void;
}

export function NeedsField({ needs, own, onChange }: Props): VNode {
  const [words, setWords] = useState("");
  const part = `"${words.trim().replace(/["\\]/g, "\\$&")}"`;
  const where = `state = open and (title ~ ${part} or id ~ ${part})`;
  const { data } = useOperation("debt query", words.trim() ? { where, limit: 6 } : null, []);
  const offered = words.trim() ? data?.rows.filter(({ id }) => id !== own && !needs.includes(id)) : undefined;
  const change = (button: HTMLElement, next: string[]): void => {
    // The button is about to go, and would take the focus with it.
    button.closest(".debt-needs")?.querySelector("input")?.focus();
    setWords("");
    onChange(next);
  };
  return (
    <div class="debt-needs field">
      <label class="field">
        Needs
        <input
          type="search"
          placeholder="Find a debt that must be closed first"
          maxLength={200}
          value={words}
          onInput={(event) => setWords(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            event.currentTarget.closest(".debt-needs")?.querySelector<HTMLElement>(".debt-offers button")?.focus();
          }}
        />
      </label>
      {offered && (
        <div class="debt-offers">
          {offered.map(({ id, title }) => (
            <button key={id} type="button" onClick={(event) => change(event.currentTarget, [...needs, id])}>
              {title} <span class="mono muted">{id}</span>
            </button>
          ))}
          {offered.length === 0 && <p class="muted">No other open debt matches.</p>}
        </div>
      )}
      {needs.map((id) => (
        <div key={id} class="debt-entry">
          <span class="mono">{id}</span>
          <Button
            kind="quiet"
            aria-label={`Remove ${id}`}
            onClick={(event) =>
              change(
                event.currentTarget,
                needs.filter((other) => other !== id),
              )
            }
          >
            ✕
          </Button>
        </div>
      ))}
    </div>
  );
}
