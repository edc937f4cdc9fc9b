import type { workerOperations } from "../../operations/workers/table.ts";
import type { Renderers } from "../renderer.ts";

export const renderers: Renderers<typeof workerOperations> = {};
