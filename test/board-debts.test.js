import fc from "fast-check";
import { expect, test } from "vitest";
import { clashes, draftOf, editOf } from "../src/board/web/debts/draft.ts";
import { lanesOf, stretchesOf } from "../src/board/web/run/lanes.ts";
import { blankDebt } from "../src/core/debt.ts";
import { termSections } from "../src/core/debt-text.ts";

const seeded = { seed: 1, numRuns: 300 };
const draft = (body, fields) => draftOf({ ...blankDebt("A"), body, ...fields });
const joined = ({ prose, region, check }) =>
  [prose, ...[...termSections(region, check)].map(([name, text]) => `## ${name}\n\n${text}`)]
    .filter(Boolean)
    .join("\n\n");

test("a body that is split into the form's fields loses no line", () => {
  const parts = [
    "Text.",
    "## Region",
    "## Verification",
    "```\nsrc/**\n```",
    "```bash\na\n\nb\n```",
    "```sh\nc\n```",
    "- x",
  ];
  const lines = (text) => text.split("\n").filter(Boolean).sort();
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...parts)), (chosen) => {
      const body = chosen.join("\n\n");
      expect(lines(joined(draft(body)))).toEqual(lines(body));
    }),
    seeded,
  );
});

test("an edit holds what was changed, and nothing that would undo another's", () => {
  const opened = draft(joined({ prose: "Old.", region: ["a"], check: ["true"] }), { needs: ["debt/x"] });
  const stored = { ...opened, priority: 0, prose: "Theirs.", needs: ["debt/x", "debt/y"] };
  const edit = (change) => editOf(opened, { ...opened, ...change }, stored);
  expect(edit({ check: ["true", ""] })).toEqual({});
  expect(edit({ region: ["b"], needs: ["debt/z"] })).toEqual({
    region: ["b"],
    needs: ["debt/z"],
    dropNeeds: ["debt/x"],
  });
  expect(edit({ check: [""] })).toEqual({ body: "Theirs.", region: ["a"], check: [] });
  expect(clashes(opened, { ...opened, prose: "Mine.", priority: 0, risk: 3 }, stored)).toEqual(["prose"]);
});

test("every call is on one track of its worker's lane, where none overlap", () => {
  const time = (minutes) => new Date(minutes * 60_000).toISOString();
  const call = fc.tuple(fc.constantFrom("a", "b"), fc.nat(200), fc.option(fc.nat(20)));
  fc.assert(
    fc.property(fc.array(call), (calls) => {
      const spans = calls.map(([worker, at, length]) => ({
        worker,
        start: time(at),
        end: length === null ? null : time(at + length),
      }));
      const lanes = stretchesOf(spans, 300 * 60_000).flatMap(lanesOf);
      expect(lanes.flatMap(({ tracks }) => tracks.flat()).length).toBe(spans.length);
      for (const { worker, tracks } of lanes) {
        for (const track of tracks) {
          expect(track.every(({ span, from }, at) => span.worker === worker && from >= (track[at - 1]?.to ?? 0))).toBe(
            true,
          );
        }
      }
    }),
    seeded,
  );
});
