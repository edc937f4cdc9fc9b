import { eachHost, install } from "../../setup/hosts/installer.ts";
import { operation } from "../operation.ts";
import { hostsInput } from "./inputs.ts";

export default operation({
  summary: "Give your agent programs the skills, tools and loop commands",
  effect: "write",
  callers: "principal",
  input: hostsInput,
  cli: { positional: ["hosts"] },
  run: (input, context) => eachHost(input, context, install),
  exitCode: ({ hosts }) =>
    hosts.some(({ state }) => state === "failed") || hosts.every(({ state }) => state === "skipped") ? 1 : 0,
});
