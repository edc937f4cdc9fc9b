import type { contractOperations } from "../../operations/contracts/table.ts";
import type { Renderers } from "../renderer.ts";

export const renderers: Renderers<typeof contractOperations> = {};
