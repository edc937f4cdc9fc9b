// Started by a supervisor, once for each verb that its worker asks for.
import { loadEntry } from "../loader.ts";

const { exports, keep } = loadEntry<typeof import("../entries/serve.ts")>("serve", "deputy");
void exports.main().then(() => {
  keep();
  process.exit(0);
});
