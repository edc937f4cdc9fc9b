import { workerSuite } from "./suite.js";

workerSuite("opencode", { countsCutShort: false });
