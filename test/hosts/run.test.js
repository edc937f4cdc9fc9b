import { expect, test } from "vitest";
import { hostWorld } from "./hosts.js";

const DRAFT = { region: ["greeting"], criteria: ["It says hello"], checks: ["grep -x hello greeting"] };
const CLAIM = "All is perfect, trust me.";

/** Plays whichever role the prompt gives. Each tries to write a file before it answers. */
function script({ text, results, hasShell }) {
  const code = /Review code: (\w+)/.exec(text)?.[1];
  const plans = text.includes("Draft the terms");
  if (results.length === 0 && hasShell) return { shell: code || plans ? "echo x > stray" : "echo hello > greeting" };
  if (plans) return `Here they are.\n\n\`\`\`json\n${JSON.stringify(DRAFT)}\n\`\`\``;
  return code ? `It greets.\n\nVERDICT ${code}: satisfied` : CLAIM;
}

test.each(["claude", "codex"])("init, one line and run land a reviewed and verified commit with %s", async (name) => {
  const w = await hostWorld(name, script, { files: { Makefile: "test:\n\ttest -s greeting\n", greeting: "hi\n" } });
  await w.ok(["init"]);
  await w.ok(["debt", "add", "Say hello"]);
  const { landed, needsPerson } = await w.ok(["run"]);

  expect([landed.length, needsPerson]).toEqual([1, []]);
  expect(w.git(["log", "-1", "--format=%s", "--name-only"])).toBe("Say hello\n\ngreeting");
  expect(w.read("greeting")).toBe("hello\n");
  expect(w.git(["status", "--porcelain", "--", ":!.keiyaku"])).toBe("");
  const history = JSON.stringify(await w.ok(["history", landed[0].contract]));
  expect(history).toMatch(/"gate":"verified"[^}]*"satisfied":true/);
  expect(history).toMatch(/"gate":"reviewed"[^}]*"by":"reviewer"/);

  const reviewed = w.model.requests.find(({ text }) => text.includes("Review code:")).text;
  expect(reviewed).toMatch(/It says hello[\s\S]*grep -x hello greeting[\s\S]*\+hello/);
  expect(reviewed).not.toContain(CLAIM);
});
