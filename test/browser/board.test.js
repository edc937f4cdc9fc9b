import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { deal, delivered, terms } from "../support/deal.js";
import { fleet, HONEST } from "../support/fleet.js";
import { until, world } from "../support/world.js";
import { openPage, startBoard, startBrowser } from "./rig.js";

const WAIT_MS = 15_000;

let browser;
beforeAll(async () => {
  browser = await startBrowser();
});
afterAll(() => browser?.close());

/** Opens a world's board. Its test fails if the page reloads, throws, breaks the CSP, alerts or calls out. */
async function visit(w) {
  const { link, stop } = await startBoard(w);
  onTestFinished(stop);
  const { page, faults } = await openPage(browser, link);
  page.setDefaultTimeout(WAIT_MS);
  const main = page.getByRole("main");
  await page.getByText("Live", { exact: true }).waitFor();
  await page.evaluate("window.same = true");
  onTestFinished(async () => {
    const same = await page.evaluate("window.same");
    await page.close();
    expect({ faults, same }).toEqual({ faults: [], same: true });
  });
  const text = () => expect.poll(() => main.textContent(), { timeout: WAIT_MS });
  const button = (name) => page.getByRole("button", { name, exact: true }).last();
  const go = (...parts) => page.evaluate(`location.hash = "#/${parts.map(encodeURIComponent).join("/")}"`);
  return { page, main, text, button, go };
}

const subjects = (w) => w.git(["log", "--format=%s"]).split("\n");
const greeting = (w) => delivered(w, "Greet the reader", { files: { "hello.txt": "Hello, reader\n" } });

test("a run appears and progresses without a reload", async () => {
  const w = fleet({ coder: `echo "Reading a"; until [ -e $shared/go ]; do sleep 0.05; done; ${HONEST}` });
  const { main, text, go } = await visit(w);
  await w.add("Fix a", "a");
  const running = w.run("--worker", "coder");
  try {
    await text().toMatch(/Fix a.*coder/s);
    await main.getByRole("link", { name: "Fix a" }).first().click();
    await text().toMatch(/Reading a.*grep new a/s);
    await text().not.toMatch(/landed/i);
  } finally {
    w.write({ go: "" }, w.base);
    await running;
  }
  await text().toMatch(/landed/i);
  expect(subjects(w)).toEqual(["Fix a", "Start"]);
  await go("run");
  await text().toContain("coder");
});

test("an approval lands the change that is shown", async () => {
  const w = world();
  await greeting(w);
  const { main, text, button } = await visit(w);
  await main.getByRole("heading", { name: "Needs you" }).waitFor();
  await main.getByRole("link", { name: "Greet the reader" }).first().click();
  await text().toContain("Hello, reader");
  await button("Approve").click();
  await text().toMatch(/landed/i);
  expect([subjects(w), w.read("hello.txt")]).toEqual([["Greet the reader", "Start"], "Hello, reader\n"]);
});

test("an approval of a change that has moved is refused, and nothing lands", async () => {
  const w = world();
  const { id, worktree } = await greeting(w);
  const { page, text, button, go } = await visit(w);
  await go("contract", id);
  await text().toContain("Hello, reader");
  // The work moves while the click is on its way, which no live update can catch.
  await page.route("**/api/review", async (route) => {
    w.commit({ "hello.txt": "Never read\n" }, worktree);
    await w.ok(["deliver", id]);
    await route.continue();
  });
  const [response] = await Promise.all([page.waitForResponse("**/api/review"), button("Approve").click()]);
  const { error } = await response.json();
  expect(error.message).toMatch(/moved|changed/);
  await page.getByText(error.message).waitFor();
  expect(subjects(w)).toEqual(["Start"]);
  expect(await w.ok(["status", id])).toMatchObject({ state: "delivered", requirements: [{ status: "missing" }] });
});

test("a review takes only the keyboard", async () => {
  const w = world();
  const { id } = await greeting(w);
  const { page, main, text, button } = await visit(w);
  const press = async (target) => {
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((element) => element.matches(":focus"))); tabs++) {
      expect(tabs, `Tab never reaches ${target}`).toBeLessThan(60);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await press(main.getByRole("link", { name: "Greet the reader" }).first());
  await text().toContain("Hello, reader");
  await press(button("Reject"));
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Too curt");
  await press(page.getByRole("dialog").getByRole("button", { name: "Reject" }));
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  expect((await w.keiyaku(["history", id])).out).toContain("Too curt");
  expect(subjects(w)).toEqual(["Start"]);
  await press(button("Approve"));
  await text().toMatch(/landed/i);
  expect(subjects(w)).toEqual(["Greet the reader", "Start"]);
});

test("an answer to a worker's question reaches it in the next run", async () => {
  const w = fleet({ coder: `case "$brief" in *Teal*) ${HONEST};; *) echo "QUESTION: Which colour?";; esac` });
  await w.add("Fix a", "a");
  await w.run("--worker", "coder");
  const { page, text, button } = await visit(w);
  await text().toContain("Which colour?");
  await button("Answer").click();
  await page.getByRole("dialog").getByRole("textbox").fill("Teal");
  await page.getByRole("dialog").getByRole("button", { name: "Answer" }).click();
  await text().not.toContain("Which colour?");
  await w.run("--worker", "coder");
  expect(subjects(w)).toEqual(["Fix a", "Start"]);
});

test("markup in titles, terms, diffs, logs and transcripts stays text", async () => {
  // Port 9 of this machine stands for the outside: another origin, and one that Chromium refuses to dial.
  const bait = (place) => `<img src=//127.0.0.1:9/x onerror=alert(1)><script>alert("${place}")</script>`;
  const w = fleet({ coder: `echo '${bait("transcript")}'` });
  const prose = `${bait("terms")}\n\n[link](javascript:alert(1)) ![image](http://127.0.0.1:9/y.png)`;
  const checks = [`echo '${bait("LOG")}' | sed s/LOG/log/; false`];
  const { id, worktree } = await deal(w, "Plain");
  await w.ok(["amend", id, "-"], { input: `${terms(`\`${bait("title")}\``, { checks })}\n## Context\n\n${prose}\n` });
  await w.ok(["call", "coder", "--contract", id]);
  w.commit({ "<img src=x onerror=alert(1)>.html": `${bait("diff")}\n` }, worktree);
  await w.ok(["deliver", id]);
  await w.keiyaku(["verify", id]);
  const debt = await w.ok(["debt", "add", bait("debt"), "--body", prose]);

  const { page, main, go } = await visit(w);
  const shows = async (...places) => {
    for (const place of places) {
      // Logs and transcripts may be folded away.
      await until(async () => {
        await main.locator("details").evaluateAll((all) => all.map((one) => one.setAttribute("open", "")));
        return (await main.textContent()).includes(bait(place));
      }, WAIT_MS).catch(() => expect.fail(`The page never shows the ${place} as text.`));
    }
    expect(await page.locator('body :is(img, script, [onerror], [href^="javascript:" i])').count()).toBe(0);
  };
  await shows("title");
  await go("contract", id);
  await shows("diff", "terms", "log", "transcript");
  await go("debts");
  await shows("debt");
  await go("debts", debt.id);
  await shows("terms");
});
