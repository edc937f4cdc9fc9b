import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "rolldown";

const source = "src/board/web";

/** Bundles the board's page into dist/board/, and gives the chunks. */
export async function buildBoard() {
  const { output } = await build({
    input: { app: `${source}/main.tsx` },
    platform: "browser",
    // For "browser", the Markdown parser would decode entities through innerHTML.
    resolve: { conditionNames: ["worker", "import", "default"] },
    tsconfig: `${source}/tsconfig.json`,
    output: { dir: "dist/board", format: "esm", codeSplitting: false, minify: true },
  });
  // The shared styles come first, so that a view can override them.
  const sheets = readdirSync(source, { recursive: true })
    .filter((file) => file.endsWith(".css"))
    .sort((a, b) => b.startsWith("ui") - a.startsWith("ui") || a.localeCompare(b));
  writeFileSync("dist/board/app.css", sheets.map((file) => readFileSync(`${source}/${file}`, "utf8")).join("\n"));
  cpSync(`${source}/index.html`, "dist/board/index.html");
  return output;
}
