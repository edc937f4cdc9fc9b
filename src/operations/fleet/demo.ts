import { runDemo } from "../../demo/demo.ts";
import { operation } from "../operation.ts";

export default operation({
  summary: "Watch a run on a small project in a temporary folder",
  details: "The workers are scripts, so it needs no key or network. Your own projects and settings are not touched.",
  effect: "write",
  callers: "principal",
  input: {},
  cli: { streams: true, panel: true },
  run: (_, context) => runDemo(context),
  exitCode: ({ asScripted }) => (asScripted ? 0 : 1),
});
