import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openPage, startBoard, startBrowser } from "./rig.js";
import { seed } from "./seed.js";

const PROGRAM = fileURLToPath(new URL("../../dist/keiyaku.cjs", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "keiyaku-debts-"));
let project, board, browser;

beforeAll(async () => {
  [project, browser] = await Promise.all([seed(folder, 0, 120), startBrowser()]);
  board = await startBoard(project);
}, 120_000);

afterAll(async () => {
  await Promise.all([browser?.close(), board?.stop()]);
  rmSync(folder, { recursive: true, force: true });
});

const debt = (...args) =>
  JSON.parse(
    execFileSync(process.execPath, [PROGRAM, "debt", ...args, "--json"], { cwd: project.root, env: project.env }),
  );

test("a debt is added, edited beside someone else's edit, found in the graph and closed", async () => {
  const { page, faults } = await openPage(browser, `${board.link}#/debts`);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const field = (name) => page.getByRole("dialog").getByLabel(name);
  const titles = page.locator(".debt-name strong");
  await page.getByLabel("Mode").selectOption("unblock");
  const ranked = debt("rank", "--mode", "unblock").rows.map(({ title }) => title);
  await expect.poll(() => titles.allTextContents(), { timeout: 10_000 }).toEqual(ranked);

  const title = "<img src=x onerror=alert(1)> stays text";
  await press("Add debt");
  await field("Title").fill(title);
  await field("Region").fill("../outside");
  await field("Check 1").fill("true");
  await field("Needs").fill("flaky export");
  await page.getByRole("button", { name: /Fix the flaky export test/ }).click();
  await press("Add");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  expect(await field("Title").inputValue()).toBe(title);
  await field("Region").fill("src/**");
  await press("Add");
  await page.getByRole("heading", { name: title }).waitFor();
  const [{ id }] = debt("find", "stays text", "--status", "blocked").rows;

  await press("Edit");
  await field("Body").fill("Typed here.");
  await field("Impact").fill("7");
  debt("update", id, "--priority", "0", "--impact", "3", "--check", "false");
  await press("Save");
  await page.getByText("Someone else changed the impact meanwhile, to: 3").waitFor();
  await press("Save");
  await page.getByText("Saved.", { exact: true }).waitFor();
  const body = "Typed here.\n\n## Region\n\n```\nsrc/**\n```\n\n## Verification\n\n```bash\nfalse\n```";
  expect(debt("show", id)).toMatchObject({ title, priority: 0, impact: 7, body });

  await press("Graph");
  await page.getByText("Showing all 2 debts").waitFor();
  await press("Drop");
  await page.getByRole("button", { name: "Reopen" }).waitFor();
  expect(debt("show", id).state).toBe("drop");
  await press("Reopen");
  await press("Mark done");
  await page.getByText(`Marked as done: ${title}`).waitFor();
  expect(debt("show", id).state).toBe("done");
  await page.keyboard.press("Escape");
  await page.getByText(/Showing 40 of \d+ open debts/).waitFor();

  writeFileSync(join(project.root, ".keiyaku/debts/idea.md"), "---\ntitle: An idea\nproposedBy: aku/coder/1\n---\n");
  await press("Proposed 1");
  await page.getByRole("link", { name: /An idea/ }).click();
  await press("Accept");
  await page.getByText(/Why it ranks/).waitFor();
  expect(debt("show", "debt/idea").status).toBe("ready");
  expect(faults).toEqual([]);
}, 90_000);

test("a run's calls share their worker's lane without overlapping, and arrow keys move between them", async () => {
  const { page, faults } = await openPage(browser, `${board.link}#/run`);
  await page
    .getByRole("button", { name: /coder · work · refused/ })
    .first()
    .waitFor();
  const calls = page.locator(".lane button");
  const boxes = await calls.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  expect(await page.locator(".lane h3").allTextContents()).toEqual(["coder"]);
  expect(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(4);
  await calls.first().focus();
  await page.keyboard.press("ArrowRight");
  expect(await calls.nth(1).getAttribute("aria-pressed")).toBe("true");
  expect(faults).toEqual([]);
}, 60_000);
