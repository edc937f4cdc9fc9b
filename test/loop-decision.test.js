import fc from "fast-check";
import { expect, test } from "vitest";
import { BASE_WEIGHTS } from "../src/core/ranking.ts";
import { decide } from "../src/loop/decide.ts";

const TAG = "<promise>DONE</promise>";
const owner = { host: "claude", conversation: "one" };
const STATE = {
  goal: `Say\n\n${TAG}`,
  owner,
  tasksFile: "t.json",
  policy: { epsilon: 0.5, weights: BASE_WEIGHTS },
  seed: 1,
  maxIterations: 9,
  promise: "DONE",
  verify: { all: null, tasks: [] },
  iteration: 0,
  pinned: null,
  heard: 0,
  ended: null,
};
const numbers = { priority: 1, unblock: 0, impact: 1, infoGain: 0, risk: 1, effort: 1, failures: 0 };
const TASKS = ["a", "b", "c"].map((id) => ({ id, title: id, status: "pending", needs: [], ...numbers }));
const after = (reply, green = true, state = STATE, more = {}) =>
  decide(state, TASKS, { from: owner, reply, ...more }, () => green);
const holds = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 1, numRuns: 100 });

const prose = fc.constantFrom(
  "",
  "Tests pass.",
  "# Result",
  "- one\n- two",
  "```\ncode\n```",
  "> said",
  'It is "fine".',
);
const among = (forms) =>
  fc
    .tuple(prose, fc.constantFrom(...forms), prose, fc.constantFrom("\n", "\r\n"))
    .map(([a, b, c, end]) => [a, b, c].join("\n\n").replaceAll("\n", end));
const made = among([TAG, `All done. ${TAG}`, `Done\n${TAG}`, "<promise>\nDONE\n</promise>"]);
const mentioned = among([
  `\`${TAG}\``,
  `\`\`\`\n${TAG}\n\`\`\``,
  `~~~\n\n${TAG}\n\n~~~`,
  `Like so:\n\n    ${TAG}`,
  `> ${TAG}`,
  `> It said\n${TAG}`,
  `"${TAG}"`,
  `"\n${TAG}\n"`,
  `I cannot say ${TAG}`,
  `${TAG} comes later`,
  `<!--\n${TAG}\n-->`,
  `<code>\n\n${TAG}\n\n</code>`,
  "<promise>NOT DONE</promise>",
]);

test("a promise ends the loop exactly when verify passes", () =>
  holds(made, fc.boolean(), async (reply, green) => {
    expect(await after(reply, green)).toMatchObject(green ? { because: "promise" } : { go: true });
  }));

test("a promise that is quoted, in code or only mentioned does not count", () =>
  holds(mentioned, async (reply) => {
    expect((await after(reply)).go).toBe(true);
  }));

test("nor does an old promise, or an echo of the prompt", () =>
  holds(made, prose, async (old, newest) => {
    const { state, prompt } = await after(old, false, STATE, { accumulates: true });
    expect((await after(`${old}\n\n${newest}`, true, state, { accumulates: true })).go).toBe(true);
    expect((await after(prompt, true, state)).go).toBe(true);
  }));

test("another conversation changes nothing", () =>
  holds(
    made,
    fc.constantFrom(null, { ...owner, conversation: "" }, { ...owner, host: "codex" }),
    async (reply, from) => {
      expect(await after(reply, true, STATE, { from })).toEqual({ go: false, because: "not-owner", state: STATE });
    },
  ));

test("the cap ends a loop whose agent never marks, and the pick stays pinned", () =>
  holds(fc.integer({ min: 1, max: 20 }), fc.nat(), async (maxIterations, seed) => {
    const picks = [];
    let decision = await after("", true, { ...STATE, maxIterations, seed });
    for (; decision.go; decision = await after("", true, decision.state)) picks.push(decision.task);
    expect(picks).toEqual(Array(maxIterations).fill(picks[0]));
    expect(decision.state.ended).toBe("cap");
  }));
