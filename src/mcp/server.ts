import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type { Context } from "../core/context.ts";
import { plain } from "../core/plain.ts";
import { markOf } from "../workers/mark.ts";
import { callTool } from "./call.ts";
import { usualFolder } from "./folder.ts";
import { INSTRUCTIONS, offeredVerbs, toolOf, verbOfTool } from "./tools.ts";

/** Keeps a client's timeout from running out during a silent check. */
const HEARTBEAT_MS = 10_000;
const ROOTS_WAIT_MS = 5000;
/** Agents hand structured content to their model, beside the text or in its place, at several times the tokens. */
const AGENTS = /claude|codex|gemini|opencode|^pi\b/i;

/** Serves on stdio until the client goes or the context is cancelled, and then until every call has stopped. */
export async function serve(context: Context): Promise<void> {
  const server = new Server(
    { name: "keiyaku", version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  const running = new Set<Promise<CallToolResult>>();
  let roots: Promise<string[]> | undefined;
  const folder = async (): Promise<string | undefined> => {
    roots ??= rootsOf(server);
    return usualFolder(context.cwd, await roots);
  };

  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    roots = undefined;
  });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await toolsFor(context, await folder()) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const [verb, usual] = await Promise.all([verbOfTool(params.name), folder()]);
    if (!verb) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    signal.throwIfAborted();
    const progressToken = params._meta?.progressToken;
    let count = 0;
    const progress = ({ message }: { message: string }): void => {
      if (progressToken === undefined || !message) return;
      const update = { progressToken, progress: ++count, message: plain(message) };
      sendNotification({ method: "notifications/progress", params: update }).catch(() => {});
    };
    const heartbeat = setInterval(progress, HEARTBEAT_MS, { message: "Still working" });
    const call = callTool(verb, params.arguments ?? {}, { env: { ...context.env }, signal, progress }, usual);
    running.add(call);
    const result = await call;
    running.delete(call);
    clearInterval(heartbeat);
    if (AGENTS.test(server.getClientVersion()?.name ?? "")) delete result.structuredContent;
    return result;
  });

  const gone = new Promise((settle) => {
    process.stdin.on("end", settle).on("close", settle);
    process.stdout.on("error", settle);
    context.signal.addEventListener("abort", settle);
    server.onclose = (): void => settle(undefined);
  });
  await server.connect(new StdioServerTransport());
  await gone;
  // Closing aborts the signal of every request.
  await server.close();
  await Promise.all(running);
}

async function rootsOf(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_WAIT_MS });
    return roots.map(({ uri }) => fileURLToPath(uri));
  } catch {
    return [];
  }
}

/** The list only spares a worker what `invoke` would refuse it. */
async function toolsFor(context: Context, folder: string | undefined): Promise<Tool[]> {
  const isWorker = folder ? markOf({ ...context, cwd: folder }) : context.env.KEIYAKU_WORKER;
  const verbs = (await offeredVerbs()).filter(({ operation }) => !isWorker || operation.callers !== "principal");
  return verbs.map((verb) => toolOf(verb, folder === undefined));
}
