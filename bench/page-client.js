// Times the board in Chromium: node bench/page-client.js FOLDER NODE RUNS. Prints the samples as JSON.
import { createRequire } from "node:module";
import { join } from "node:path";
import { openPage, startBoard, startBrowser } from "../test/browser/rig.js";

const [folder, node, runs] = process.argv.slice(2);
const project = { root: join(folder, "shop"), env: { HOME: join(folder, "home"), PATH: process.env.PATH } };
const keiyaku = new (createRequire(import.meta.url)("../dist/index.cjs").Keiyaku)({ ...project, cwd: project.root });

/** The clock at the first frame in which a contract's link holds `text`, taken inside the page. */
async function when(page, text) {
  const probe = (text) =>
    [...document.querySelectorAll('main a[href^="#/contract/"]')].some((link) => link.textContent.includes(text)) &&
    Date.now();
  return (await page.waitForFunction(probe, text)).jsonValue();
}

const [browser, board] = await Promise.all([startBrowser(), startBoard(project, node)]);
const samples = { open: [], fact: [] };
try {
  const [{ id: contract }] = (await keiyaku.ls({})).rows;
  for (let run = 0; run <= Number(runs); run++) {
    const { page } = await openPage(browser, board.link);
    const usable = await when(page, "");
    const open = usable - (await page.evaluate("performance.timeOrigin"));
    await page.waitForTimeout(500);
    const title = `Measure the board at ${Date.now()}`;
    const shown = when(page, title);
    await keiyaku.amend({ contract, document: `# ${title}\n\n## Objective\nIt shows.\n\n## Region\nnew.js\n` });
    const written = Date.now();
    const fact = (await shown) - written;
    await page.close();
    // The first round fills the debt index and the file cache.
    if (run === 0) continue;
    samples.open.push(open);
    samples.fact.push(fact);
  }
} finally {
  await Promise.all([browser.close(), board.stop()]);
}
console.log(JSON.stringify(samples));
