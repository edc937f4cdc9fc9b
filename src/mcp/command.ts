import { operation } from "../operations/operation.ts";

export default operation({
  summary: "Serve Keiyaku's tools to an agent, over MCP on stdin and stdout",
  details: "The project is the call's folder, or else the client's root, or else the current folder.",
  effect: "read",
  callers: "anyone",
  input: {},
  cli: { silent: true },
  run: async (_input, context) => (await import("./server.ts")).serve(context),
});
