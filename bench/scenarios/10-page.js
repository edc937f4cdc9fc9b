import { join } from "node:path";
import { fileURLToPath } from "node:url";

const script = (path) => fileURLToPath(new URL(path, import.meta.url));

export function prepare(stage) {
  const folder = join(stage.root, "..", "board");
  stage.run(process.execPath, [script("../../test/browser/seed.js"), folder, "200", "5000"]);
  const samples = {};
  const served = (key) => (node, runs) => {
    samples[node] ??= JSON.parse(stage.run(process.execPath, [script("../page-client.js"), folder, node, runs]).out);
    return samples[node][key];
  };
  return [
    { title: "Board in Chromium: from opening to usable", budgets: { ms: 1000 }, served: served("open") },
    { title: "Board in Chromium: from a new fact to the page", budgets: { ms: 300 }, served: served("fact") },
  ];
}
