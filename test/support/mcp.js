import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { DIST } from "./world.js";

/** The official client, connected to `keiyaku mcp` in a world. Anything on stdout but a message fails the test. */
export async function connect(w, { cwd = w.root, env, roots, name = "test" } = {}) {
  const client = new Client({ name, version: "1" }, { capabilities: roots ? { roots: { listChanged: true } } : {} });
  if (roots) {
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: pathToFileURL(root).href })),
    }));
  }
  const noise = [];
  client.onerror = (error) => error instanceof SyntaxError && noise.push(error.message);
  const args = [join(DIST, "keiyaku.cjs"), "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...w.env, ...env } }));
  onTestFinished(async () => {
    await client.close();
    expect(noise).toEqual([]);
  });
  const call = async (tool, fields, options) => {
    const result = await client.callTool({ name: tool, arguments: fields }, undefined, options);
    return { text: result.content[0].text, data: result.structuredContent, isError: result.isError };
  };
  const ok = async (...request) => {
    const { text, data, isError } = await call(...request);
    expect(isError, text).toBe(false);
    return data;
  };
  return { client, call, ok, tools: async () => (await client.listTools()).tools };
}
