import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20_270_104), numRuns: 200 });
