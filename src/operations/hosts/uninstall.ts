import { eachHost, uninstall } from "../../setup/hosts/installer.ts";
import { operation } from "../operation.ts";
import { hostsInput } from "./inputs.ts";

export default operation({
  summary: "Take the plugin out of your agent programs",
  effect: "destructive",
  callers: "principal",
  input: hostsInput,
  cli: { positional: ["hosts"] },
  run: (input, context) => eachHost(input, context, uninstall),
  exitCode: ({ hosts }) => (hosts.some(({ state }) => state === "failed") ? 1 : 0),
});
