import { count, oneLine } from "../../core/plain.ts";
import { rounded, type Weights } from "../../core/ranking.ts";
import type { Diagnosis } from "../../loop/doctor.ts";
import type { State } from "../../loop/state.ts";
import type { kkachiOperations } from "../../operations/kkachi/table.ts";
import { columns, indent, lines, some } from "../layout.ts";
import type { Renderers } from "../renderer.ts";

const SHOWN = 50;

function tallied(counts: Diagnosis["counts"]): string | undefined {
  return counts && `Tasks: ${counts.pending} pending, ${counts.done} done, ${counts.blocked} blocked`;
}

function diagnosis({ ok, problems, counts }: Diagnosis): string {
  const rest = problems.length > SHOWN && `… ${problems.length - SHOWN} more; add --json`;
  return lines(
    problems.slice(0, SHOWN).map((problem) => `✗ ${problem}`),
    rest,
    ok && "✓ No problems.",
    tallied(counts),
  );
}

function settings({ goal, policy, iteration, maxIterations, owner, verify, promise }: State): string {
  const own = verify.tasks.length > 0 && `${count(verify.tasks.length, "task")} with a command of their own`;
  return lines(
    `Goal: ${oneLine(goal, 200)}`,
    `Iteration: ${iteration}${maxIterations > 0 ? ` of at most ${maxIterations}` : ""}`,
    `Mode: ${policy.mode ?? "none"}`,
    owner && oneLine(`Owner: ${owner.host} ${owner.conversation}`),
    `Verify: ${[verify.all && oneLine(verify.all, 200), own].filter(Boolean).join("; ") || "none, so a mark is taken on trust"}`,
    promise && `Promise: ${oneLine(promise)}`,
  );
}

function marked({ id, status, failures }: { id: string; status: string; failures: number }): string {
  return status === "done"
    ? `✓ ${oneLine(id)} is done.`
    : `✗ ${oneLine(id)} is ${status} after ${count(failures, "failure")}.`;
}

const createdFiles = (files: string[]): string[] => files.map((file) => `Created ${file} from the example.`);

export const renderers: Renderers<typeof kkachiOperations> = {
  rank({ selected, explored, ranked, waiting }) {
    const rows = ranked
      .slice(0, SHOWN)
      .map(({ id, score, title }, at) => [`${at + 1}.`, oneLine(id), `score ${score}`, oneLine(title, 120)]);
    return lines(
      selected === null
        ? `No ${waiting.length > 0 ? "pending task is ready" : "pending tasks"}.`
        : `Selected ${oneLine(selected)}${explored ? " (exploring)" : ""}`,
      columns(rows),
      ranked.length > SHOWN && `… ${ranked.length - SHOWN} more; add --json`,
      some(waiting.map(({ id, needs }) => oneLine(`· ${id} needs ${needs.join(", ")}`, 200))),
    );
  },
  init: (result) => lines(createdFiles(result.created), diagnosis(result)),
  doctor: diagnosis,
  setup: ({ created, replaced, state, token, counts }) =>
    lines(
      createdFiles(created),
      replaced && "Replaced the earlier loop.",
      settings(state),
      tallied(counts),
      token && `This conversation owns the loop: ${token}`,
      state.owner ? "→ kkachi prompt" : "→ kkachi next",
    ),
  status({ state, counts, top, stopped }) {
    if (!state) return "No loop is set up here.";
    const label = top?.id === state.pinned ? "Pinned" : "Top task";
    return lines(settings(state), tallied(counts), top && oneLine(`${label}: ${top.id} ${top.title}`, 200), stopped);
  },
  next: ({ id }) => id,
  select: ({ selected }) => selected,
  prompt: ({ prompt }) => prompt,
  pending: ({ pending }) => String(pending),
  apply: marked,
  mark({ verified, ...task }) {
    const red =
      verified?.passed === false &&
      lines(`Verify failed (${verified.exit}).`, indent(verified.output.trimEnd()) || null);
    return lines(red, marked(task));
  },
  cancel: ({ cancelled }) => (cancelled ? "Cancelled the loop." : "No loop is set up here."),
  loop: ({ steps, counts, written }) =>
    lines(
      columns(
        steps.map(({ id, score, result, status }, at) => [`${at + 1}.`, oneLine(id), `score ${score}`, result, status]),
      ),
      tallied(counts),
      written ? "Written to the task file." : "A simulation: nothing was written.",
    ),
  modes: ({ modes }) =>
    lines(
      columns(
        modes.map(({ name, epsilon, description }) => [oneLine(name), `epsilon ${epsilon}`, oneLine(description, 120)]),
      ),
    ),
  explain({ task, mode, weights, terms, score, rank, of, comparison, selected, explored }) {
    const values: Weights = {
      ...task,
      fail_bonus: Number(terms.fail_bonus !== 0),
      quick_win: Number(task.effort <= 2 && task.risk <= 2),
      failure_penalty: task.failures,
    };
    const rows = (Object.keys(terms) as (keyof Weights)[]).map((name) => [
      name,
      ...[values[name], weights[name], rounded(terms[name])].map(String),
    ]);
    const standing = task.status === "pending" ? `needs ${task.needs.join(", ")}` : `is ${task.status}`;
    return lines(
      oneLine(`${task.id} ${task.title} (${task.kind})`, 200),
      `Mode: ${mode ?? "none"}`,
      columns([["term", "value", "weight", "points"], ...rows, ["score", "", "", String(score)]]).map((row) =>
        indent(row),
      ),
      oneLine(rank ? `Rank ${rank} of ${of}. ${comparison?.reason ?? ""}` : `Not ranked: it ${standing}.`),
      explored && oneLine(`Exploring selects ${selected} this time.`),
    );
  },
};
