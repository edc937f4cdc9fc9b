// Goes through every verb in the current project, and prints times and memory. Usage: verbs-client.js SURFACE TAG SIZE
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { STEPS, uncovered } from "./verbs.js";

const [surface, tag, size] = process.argv.slice(2);
const dist = (name) => fileURLToPath(new URL(`../dist/${name}.cjs`, import.meta.url));
const { Keiyaku, Kkachi } = createRequire(import.meta.url)(dist("index"));
const sdk = new Keiyaku();
const methods = Object.fromEntries(
  Object.entries({ "": sdk, "debt ": sdk.debts, "kkachi ": new Kkachi() }).flatMap(([prefix, client]) =>
    Object.entries(client).flatMap(([verb, method]) => (typeof method === "function" ? [[prefix + verb, method]] : [])),
  ),
);
const missing = uncovered(Object.keys(methods));
if (missing.length > 0) throw new Error(`bench/verbs.js neither measures nor excuses ${missing.join(", ")}.`);

const [probe, peak] = [resolve("../peak.cjs"), resolve("../peak.log")];
const record = `require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
writeFileSync(probe, `process.on("exit", () => ${record});`);
const megabytes = (kibibytes = readFileSync(peak, "utf8")) => Math.round((kibibytes * 1024) / 1e6);

function command(verb, { document, ...positional }, fields) {
  const flags = Object.entries(fields).flatMap(([key, value]) => [
    `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    ...(value === true ? [] : [`${value}`]),
  ]);
  const [program, ...words] = (verb.startsWith("kkachi ") ? verb : `keiyaku ${verb}`).split(" ");
  const args = [...words, ...Object.values(positional).flat(), ...(document ? ["-"] : []), ...flags, "--json"];
  const options = { input: document, encoding: "utf8", maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-r", probe, dist(program), ...args], options);
  if (status !== 0) throw new Error(stderr + stdout.slice(-1000));
  return JSON.parse(stdout.trimEnd().split("\n").at(-1));
}

const SURFACES = {
  cli: () => ({ call: command, each: megabytes }),
  sdk: () => ({
    lacks: (verb) => !methods[verb],
    call: (verb, positional, fields) => methods[verb]({ ...positional, ...fields }),
    end: () => megabytes(process.resourceUsage().maxRSS),
  }),
  async mcp() {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const client = new Client({ name: "bench", version: "1" });
    const args = ["-r", probe, dist("keiyaku"), "mcp"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: process.env }));
    const tools = (await client.listTools()).tools.map(({ name }) => name.replace("_", " "));
    return {
      lacks: (verb) => !tools.includes(verb),
      async call(verb, positional, fields) {
        const reply = await client.callTool({ name: verb.replace(" ", "_"), arguments: { ...positional, ...fields } });
        if (reply.isError) throw new Error(reply.content[0].text);
        return reply.structuredContent;
      },
      end: () => client.close().then(() => megabytes()),
    };
  },
};

const { call, lacks, each, end } = await SURFACES[surface]();
const state = { sdk, tag, size: JSON.parse(size) };
const [verbs, failures] = [{}, []];
for (const [verb, prepare, fields = {}] of STEPS) {
  if (lacks?.(verb)) continue;
  try {
    const positional = (await prepare?.(state)) ?? {};
    const started = performance.now();
    state[verb] = await call(verb, positional, fields);
    verbs[verb] = { ms: performance.now() - started, mb: each?.() };
  } catch (error) {
    failures.push(`${verb}: ${error.message}`);
  }
}
const mb = await end?.();
if (failures.length > 0) throw new Error(failures.join("\n"));
console.log(JSON.stringify({ verbs, mb }));
