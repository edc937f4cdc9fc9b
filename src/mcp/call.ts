import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Context } from "../core/context.ts";
import { plain } from "../core/plain.ts";
import { asRefusal } from "../core/refusal.ts";
import { invoke } from "../operations/operation.ts";
import { renderRefusal } from "../text/layout.ts";
import type { Verb } from "../text/programs.ts";
import { folderOfCall } from "./folder.ts";

/** Runs a verb for a tool call. A refusal, or a result that is not what was asked for, is a tool error. */
export async function callTool(
  verb: Verb,
  fields: Record<string, unknown>,
  context: Omit<Context, "cwd">,
  usual: string | undefined,
): Promise<CallToolResult> {
  // Some models write null for a field that they mean to leave out.
  const { folder, ...input } = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
  try {
    const result = await invoke(verb.name, verb.operation, input, { ...context, cwd: folderOfCall(folder, usual) });
    const isRecord = typeof result === "object" && result !== null && !Array.isArray(result);
    return reply(await verb.render(result), isRecord ? result : { result }, !!verb.operation.exitCode?.(result));
  } catch (error) {
    const refusal = asRefusal(error).toJSON();
    return reply(renderRefusal(refusal), { error: refusal }, true);
  }
}

function reply(text: string, data: object, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text: plain(text) || "Done." }], structuredContent: { ...data }, isError };
}
