import { workerSuite } from "./suite.js";

workerSuite("pi");
