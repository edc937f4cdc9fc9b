import { workerSuite } from "./suite.js";

workerSuite("gemini");
