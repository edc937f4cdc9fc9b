// Prints the milliseconds of each of RUNS `status` calls on a warm server. Usage: mcp-client.js NODE RUNS
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const WARMING = 50;
const [command, runs] = process.argv.slice(2);
const args = [fileURLToPath(new URL("../dist/keiyaku.cjs", import.meta.url)), "mcp"];
const client = new Client({ name: "bench", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const times = [];
while (times.length < WARMING + Number(runs)) {
  const started = performance.now();
  const { isError, content } = await client.callTool({ name: "status" });
  times.push(performance.now() - started);
  if (isError) throw new Error(content[0].text);
}
await client.close();
console.log(JSON.stringify(times.slice(WARMING)));
