// npm runs this when it links the package, and in its own clone when it installs from a git URL. A tarball is built
// already, so `prepack` leaves this script out of it, or npm would ask the user to approve it.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;

// With --global, the install that should bring the clone's build tools links the clone into the global folder instead.
// npm would then unpack the package through that link and delete the clone, so the link becomes a folder again.
if (preparingClone && prefix) {
  const installed = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "keiyaku");
  if (existsSync(installed) && realpathSync(installed) === realpathSync(".")) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
await import(existsSync("node_modules/rolldown") ? "./build.js" : "./ready.js");
