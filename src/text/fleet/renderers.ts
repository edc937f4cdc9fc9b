import type { fleetOperations } from "../../operations/fleet/table.ts";
import type { Renderers } from "../renderer.ts";

export const renderers: Renderers<typeof fleetOperations> = {};
