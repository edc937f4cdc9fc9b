export type { Progress } from "./core/context.ts";
export { Refusal, type RefusalData } from "./core/refusal.ts";
export type { RunReport } from "./fleet/report.ts";
export { Debts, Keiyaku, Kkachi } from "./sdk/clients.ts";
export type { RunEvent } from "./sdk/events.ts";
export type { CallOptions, Options, RunOptions } from "./sdk/methods.ts";
export { type RankOptions, rank, type TaskInput } from "./sdk/rank.ts";
