// Started detached, once for each call.
import { loadEntry } from "../loader.ts";

const { exports, keep } = loadEntry<typeof import("../entries/supervise.ts")>("supervise", "supervisor");
void exports.main().then(() => {
  keep();
  process.exit(0);
});
