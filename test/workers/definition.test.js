import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { locate } from "../../src/store/project.ts";
import { findWorker } from "../../src/workers/definition.ts";
import { world } from "../support/world.js";

const FILE = ".keiyaku/akumas/a.md";
const CLEAN = "---\nprovider: command\ncommand: [./run.sh, 1.0, true]\nreadonly: true\n---\nOne.\n\n---\nTwo.\n";
const find = (w, name = "a") => findWorker(locate({ cwd: w.root, env: w.env }), name);

test.for([
  ["as it is", CLEAN],
  ["with CRLF and a BOM", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["with blank lines", `\n\n${CLEAN.replace("---\n", "--- \n\n")}\n\n`],
  ["in other letter case", CLEAN.replace("provider: command", "Provider: Command").replace("y: true", "y: True")],
  ["with an empty key", CLEAN.replace("readonly", "model:\nreadonly")],
])("a worker file reads %s", async ([, text]) => {
  const w = world(null);
  w.write({ [FILE]: text });
  expect(await find(w)).toEqual({
    name: "a",
    provider: "command",
    config: {},
    command: [join(w.root, "run.sh"), "1.0", "true"],
    readonly: true,
    systemPrompt: "One.\n\n---\nTwo.",
  });
});

test("the project's file wins over the user's, and that over a provider from the settings", async () => {
  const w = world(null);
  const file = (program) => `---\nprovider: command\ncommand: [${program}]\n---`;
  w.write({ ".keiyaku/settings.json": { providers: { a: { kind: "command", config: { command: ["settings"] } } } } });
  expect((await find(w)).command).toEqual(["settings"]);
  w.write({ [FILE]: file("user") }, w.home);
  expect((await find(w)).command).toEqual(["user"]);
  w.write({ [FILE]: file("project") });
  expect((await find(w)).command).toEqual(["project"]);
  await expect(find(w, "../akumas/a")).rejects.toMatchObject({ code: "unknown-worker" });
});

test.for([
  ["Just text.", "must start with front matter"],
  ["---\n---\n", "provider is required"],
  ["---\n- a\n---\n", "`key: value` lines"],
  ["---\nprovider: comand\n---\n", "Did you mean command?"],
  ["---\nprovider: command\n---\n", "command must be a list of words"],
  ["---\nprovider: command\ncommand: node a.js\n---\n", "command must be a list of words"],
  ["---\nprovider: command\ncommand: [a]\nreadonyl: true\n---\n", "Did you mean readonly?"],
  ["---\nprovider: command\ncommand: [a]\nreadonly: yes\n---\n", "readonly must be true or false"],
  ["---\nprovider: command\nprovider: command\n---\n", "line 3"],
])("%j is refused", async ([text, message]) => {
  const w = world(null);
  w.write({ [FILE]: text });
  await expect(find(w)).rejects.toMatchObject({ code: "invalid-worker", message: expect.stringContaining(message) });
});

test("any arguments and system prompt come back as written", async () => {
  const w = world(null);
  await fc.assert(
    fc.asyncProperty(fc.array(fc.string()), fc.string({ unit: "grapheme" }), async (words, body) => {
      const command = ["program", ...words];
      w.write({ [FILE]: `---\nprovider: command\ncommand: ${JSON.stringify(command)}\n---\n${body}` });
      expect(await find(w)).toMatchObject({ command, systemPrompt: body.trim() });
    }),
  );
});
