import { existsSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { handout } from "../../src/workers/providers/handout.ts";
import { world } from "../support/world.js";

test("handouts that no call has used for a month are removed", () => {
  const setting = { env: { KEIYAKU_HOME: world(null).root } };
  const paths = ["unused", "used again", "recent"].map((text) => handout(setting, text, "md"));
  for (const [index, days] of [31, 31, 29].entries()) {
    const then = new Date(Date.now() - days * 86_400_000);
    utimesSync(paths[index], then, then);
  }
  handout(setting, "used again", "md");
  expect(paths.map((path) => existsSync(path))).toEqual([false, true, true]);
});
