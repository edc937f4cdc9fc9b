import { workerSuite } from "./suite.js";

workerSuite("codex");
