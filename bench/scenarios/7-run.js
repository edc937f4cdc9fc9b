import { fleetScenario } from "../fleet.js";

export const prepare = fleetScenario(8, { floors: 1.5 });
