import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { blankDebt } from "../../../core/debt.ts";
import { usage } from "../../../core/refusal.ts";
import { call, type Result } from "../api.ts";
import { href } from "../route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { toast } from "../ui/toast.tsx";
import { clashes, type Draft, draftOf, editOf, MEASURES, tidy } from "./draft.ts";
import { NeedsField } from "./needs.tsx";

const PRIORITIES = ["P0, highest", "P1", "P2", "P3, lowest"];
const NAMES: Partial<Record<keyof Draft, string>> = { prose: "body", check: "checks", infoGain: "information gain" };

/** Edits `debt`, or with none adds one. */
export function DebtForm({ debt, onClose }: { debt?: Result<"debt show">; onClose(): void }): VNode {
  const [opened] = useState(() => draftOf(debt ?? { ...blankDebt(""), body: "" }));
  const [draft, setDraft] = useState(opened);
  const warnedOf = useRef("");
  const set = (change: Partial<Draft>): void => setDraft((last) => ({ ...last, ...change }));

  const add = async (): Promise<void> => {
    const { prose, ...fields } = tidy(draft);
    const { id } = await call("debt add", { ...fields, body: prose });
    location.hash = href("debts", id);
    toast(`Added ${id}.`);
  };
  const update = async (id: string): Promise<void> => {
    const stored = draftOf(await call("debt show", { id }));
    const theirs = clashes(opened, draft, stored)
      .map((key) => `Someone else changed the ${NAMES[key] ?? key} meanwhile, to: ${stored[key]}`)
      .join("\n");
    if (theirs && theirs !== warnedOf.current) {
      warnedOf.current = theirs;
      throw usage(`${theirs}\nNothing was saved. Save again to replace that with yours.`);
    }
    const edit = editOf(opened, draft, stored);
    if (Object.keys(edit).length === 0) return;
    const { contract, changed } = await call("debt update", { id, ...edit });
    toast(contract && changed.includes("body") ? `Saved. ${contract} keeps the terms it was bound on.` : "Saved.");
  };

  const inBody = (name: string): boolean => new RegExp(`^##? +${name}\\s*$`, "im").test(opened.prose);
  // There is always one blank check at the end to type into.
  const checks = draft.check.at(-1) === "" ? draft.check : [...draft.check, ""];
  return (
    <Dialog
      title={debt ? "Edit debt" : "Add a debt"}
      action={debt ? "Save" : "Add"}
      onSubmit={() => (debt ? update(debt.id) : add())}
      onClose={onClose}
    >
      <div class="debt-form">
        <label class="field wide">
          Title
          <input required value={draft.title} onInput={(event) => set({ title: event.currentTarget.value })} />
        </label>
        <div class="stack">
          <label class="field">
            Body
            <textarea rows={6} value={draft.prose} onInput={(event) => set({ prose: event.currentTarget.value })} />
          </label>
          {!inBody("Region") && (
            <label class="field">
              Region
              <textarea
                class="mono"
                rows={2}
                placeholder="Files that may change, one glob a line"
                value={draft.region.join("\n")}
                onInput={(event) => set({ region: event.currentTarget.value.split("\n") })}
              />
            </label>
          )}
          {!inBody("Verification") && (
            <fieldset class="field">
              <legend>Checks</legend>
              {checks.map((check, at) => (
                <textarea
                  key={at}
                  class="mono"
                  rows={check.split("\n").length}
                  aria-label={`Check ${at + 1}`}
                  placeholder={at === 0 ? "A command that passes once it is done" : "Another check"}
                  value={check}
                  onInput={(event) => set({ check: checks.with(at, event.currentTarget.value) })}
                />
              ))}
            </fieldset>
          )}
        </div>
        <div class="stack">
          <div class="debt-pairs">
            <label class="field">
              Priority
              <select value={draft.priority} onChange={(event) => set({ priority: Number(event.currentTarget.value) })}>
                {PRIORITIES.map((label, priority) => (
                  <option key={label} value={priority}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
            <label class="field">
              Kind
              <input required value={draft.kind} onInput={(event) => set({ kind: event.currentTarget.value })} />
            </label>
            {(Object.keys(MEASURES) as (keyof typeof MEASURES)[]).map((key) => (
              <label key={key} class="field">
                {MEASURES[key]}
                <input
                  type="number"
                  required
                  min={0}
                  defaultValue={opened[key]}
                  onInput={(event) => set({ [key]: event.currentTarget.valueAsNumber })}
                />
              </label>
            ))}
          </div>
          <NeedsField needs={draft.needs} own={debt?.id} onChange={(needs) => set({ needs })} />
        </div>
      </div>
    </Dialog>
  );
}
