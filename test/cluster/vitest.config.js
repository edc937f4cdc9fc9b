import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig({
  test: { ...base.test, include: ["test/cluster/**/*.test.js"], exclude: ["**/node_modules/**"] },
});
