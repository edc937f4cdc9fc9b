import { fleetScenario } from "../fleet.js";

export const prepare = fleetScenario(1, {});
