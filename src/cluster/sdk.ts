import { errorCode, Refusal } from "../core/refusal.ts";

const PACKAGES = ["client", "worker", "workflow", "activity"].map((name) => `@temporalio/${name}`).join(" ");

async function load<Module>(module: () => Promise<Module>): Promise<Module> {
  try {
    return await module();
  } catch (error) {
    if (errorCode(error) !== "MODULE_NOT_FOUND") throw error;
    const message = "A cluster needs Temporal's SDK beside Keiyaku. Add -g if Keiyaku is installed globally.";
    throw new Refusal("no-temporal-sdk", message, { hint: `npm install ${PACKAGES}` });
  }
}

// The SDK is an optional peer, so outside workflows/ only its types are imported by name.
export const clientSdk = (): Promise<typeof import("@temporalio/client")> => load(() => import("@temporalio/client"));
export const workerSdk = (): Promise<typeof import("@temporalio/worker")> => load(() => import("@temporalio/worker"));
export const activitySdk = (): Promise<typeof import("@temporalio/activity")> =>
  load(() => import("@temporalio/activity"));
