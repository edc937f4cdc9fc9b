import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig({
  test: {
    ...base.test,
    maxWorkers: "100%",
    include: ["test/hosts/**/*.test.js"],
    exclude: ["**/node_modules/**"],
    globalSetup: ["test/hosts/install.js", "test/hosts/pack.js"],
  },
});
