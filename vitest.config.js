import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** These start first, so that none is left running alone at the end. A fresh clone has no timings to go by. */
const LONGEST = /\/test\/(soak|judge|crash|train|landing)\.test\.js$/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => LONGEST.test(b.moduleId) - LONGEST.test(a.moduleId));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    exclude: ["test/hosts/**", "test/browser/**", "test/cluster/**"],
    setupFiles: ["test/support/setup.js"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Most tests wait on one process after another, which leaves a core idle for part of the time.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: LongestFirst },
  },
});
