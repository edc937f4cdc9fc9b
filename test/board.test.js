import { expect, test } from "vitest";
import { startBoard } from "./support/board-server.js";
import { until, world } from "./support/world.js";

test("operations answer at /api, and a new debt is announced", async () => {
  const w = world();
  const board = await startBoard(w);
  const heard = await board.listen();
  const added = await board.post("debt/add", { title: "First" });
  expect(added.status).toBe(200);
  await until(() => heard.includes("debts"));
  expect((await board.post("status")).json.debts.rows).toMatchObject([{ id: added.json.id }]);
  board.running.child.kill("SIGINT");
  expect(await board.running).toMatchObject({ code: 0, err: "" });
});
