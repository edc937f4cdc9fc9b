import { join } from "node:path";
import { digest } from "../core/digest.ts";
import type { Project } from "../store/project.ts";
import { MEBIBYTE, readText, writeAtomic } from "../system/files.ts";
import { workerSdk } from "./sdk.ts";

/** The workflows with the SDK's own half, which must be of the installed version. Built once for each pair. */
export async function workflowBundle({ home }: Project): Promise<{ code: string }> {
  const workflowsPath = join(__dirname, "workflows.cjs");
  const { bundleWorkflowCode, DefaultLogger } = await workerSdk();
  const { version } = require("@temporalio/worker/package.json");
  const path = join(home, "compiled", `workflows-${digest(version, readText(workflowsPath) ?? "")}`);
  const known = readText(path, 64 * MEBIBYTE);
  if (known) return { code: known };
  const { code } = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  writeAtomic(path, code);
  return { code };
}
