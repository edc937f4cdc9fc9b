import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { describeSettings } from "../src/core/settings.ts";
import { world } from "./support/world.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));
const read = (page) => readFileSync(resolve(ROOT, page), "utf8");
const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
const parsed = {};
const nodesOf = (page) => (parsed[resolve(ROOT, page)] ??= flatten(fromMarkdown(read(page))));
const linksOf = (page) => nodesOf(page).flatMap(({ url }) => (url && !/^\w+:/.test(url) ? [url] : []));

/** One script for each role stands in for the agent. */
const AGENT = {
  worker: `prompt=$(cat)
case $prompt in
  *"Count the quantity"*) sed -i.old 's/item.price/item.price * item.quantity/' src/cart.js; rm src/cart.js.old ;;
  *) mkdir -p src; echo 'exports.count = (items) => items.length;' > src/added.js ;;
esac
echo Done`,
  planner: `cat > /dev/null; echo '{ "region": ["src/"] }'`,
  reviewer: `awk '/^Review code: / && !c { c = $3 } END { print "VERDICT " c ": satisfied" }'`,
};

/** Runs a page's `sh` blocks in one shell, but for those that follow a `<!-- not run: why -->`. */
async function follow(page, w) {
  for (const [name, script] of Object.entries(AGENT)) {
    w.write({ [name]: `#!/bin/sh\n${script}\n` }, w.bin);
    w.write({ [`.keiyaku/akumas/${name}.md`]: `---\nprovider: command\ncommand: [${name}]\n---\n` }, w.home);
  }
  const run = { workers: ["worker"], planner: "planner", reviewer: "reviewer" };
  w.write({ ".keiyaku/settings.json": { run } }, w.home);
  const blocks = nodesOf(page).filter(
    ({ lang }, index, nodes) => lang === "sh" && !nodes[index - 1].value?.startsWith("<!-- not run: "),
  );
  const script = blocks.map(({ value }) => value).join("\n");
  const env = { ...w.env, npm_config_offline: "true", npm_config_audit: "false" };
  await promisify(execFile)("bash", ["-exc", `exec 1>&2\n${script}`], { cwd: w.root, env });
}

const landed = (w, folder) => w.git(["log", "--format=%s", "--grep=^Keiyaku-Contract:"], folder).split("\n");

test("the README's commands land a debt", async () => {
  const w = world();
  await follow("README.md", w);
  expect(landed(w)).toEqual(["Retry failed uploads"]);
});

test("the guide's commands land both of its debts", async () => {
  const w = world(null);
  await follow("docs/guide.md", w);
  const shop = join(w.root, "shop");
  expect(landed(w, shop)).toEqual([
    "Add a function that counts the items in a cart",
    "Count the quantity in the total",
  ]);
  expect(w.read("src/cart.js", shop)).toContain("item.quantity");
  expect(w.read(".keiyaku/settings.json", shop)).toContain("npm test");
});

test("every relative link leads to a file, and to a heading that it has", () => {
  const anchor = (heading) =>
    flatten(heading)
      .map(({ value }) => value ?? "")
      .join("")
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const resolves = (page, url) => {
    const [path, fragment] = url.split("#");
    const file = path ? resolve(ROOT, dirname(page), path) : resolve(ROOT, page);
    if (!existsSync(file)) return false;
    return !fragment || nodesOf(file).some((node) => node.type === "heading" && anchor(node) === fragment);
  };
  const broken = [...pagesIn("."), ...pagesIn("docs")].flatMap((page) =>
    linksOf(page).flatMap((url) => (resolves(page, url) ? [] : [`${page}: ${url}`])),
  );
  expect(broken).toEqual([]);
});

test("the README links every page", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(pagesIn("docs")));
});

test("the settings page has every key of the schema", () => {
  const keys = describeSettings().match(/^ {2}\S+/gm);
  const page = read("docs/settings.md");
  expect(keys.map((key) => key.trim()).filter((key) => !page.includes(`\`${key}`))).toEqual([]);
});
