import type { kkachiOperations } from "../../operations/kkachi/table.ts";
import type { Renderers } from "../renderer.ts";

export const renderers: Renderers<typeof kkachiOperations> = {};
