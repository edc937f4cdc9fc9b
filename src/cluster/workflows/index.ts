// Built on its own into dist/workflows.cjs, which runs in Temporal's isolate: import only types from outside.

export * from "./attempt.ts";
export * from "./check.ts";
