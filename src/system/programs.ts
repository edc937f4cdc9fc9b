import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Env } from "../core/context.ts";

/** Where PATH has a program. Relative entries are passed over, since they would search a worker's tree. */
export function findProgram(env: Env, name: string): string | undefined {
  const folders = (env.PATH ?? env.Path ?? "/usr/bin:/bin").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders
    .map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return statSync(file).isFile();
      } catch {
        return false;
      }
    });
}
