import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const PROGRAM = fileURLToPath(new URL("../../dist/keiyaku.cjs", import.meta.url));
const OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** Starts the Chromium on PATH. */
export function startBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
    .find(existsSync);
  if (!executablePath) throw new Error("There is no chromium on PATH (apt install chromium).");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--no-first-run", ...OFFLINE] });
}

/** Runs `keiyaku board` in a project, and resolves to the link that it prints and a way to stop it. */
export async function startBoard({ root, env }, node = process.execPath) {
  const child = spawn(node, [PROGRAM, "board", "--port", "0", "--no-open"], { cwd: root, env });
  const closed = once(child, "close");
  let text = "";
  const link = await new Promise((found, failed) => {
    const read = (chunk) => {
      text += chunk;
      const match = /http:\/\/\S+(?=\s)/.exec(text);
      if (match) found(match[0]);
    };
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", read);
    closed.then(() => failed(new Error(`The board ended: ${text}`)), failed);
  });
  const stop = () => {
    child.kill();
    return closed;
  };
  return { link, stop };
}

/** Opens a link in a fresh profile. `faults` gathers script errors, CSP violations, dialogs and outside requests. */
export async function openPage(browser, link, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
  page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(`CSP: ${line.text()}`));
  page.on("dialog", (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(link).origin) faults.push(`request: ${request.url()}`);
  });
  await page.goto(link, { waitUntil: "commit" });
  return { page, faults };
}
