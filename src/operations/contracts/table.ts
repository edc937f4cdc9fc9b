import type { Table } from "../operation.ts";

export const contractOperations = {
  status: () => import("./status.ts"),
  bind: () => import("./bind.ts"),
  amend: () => import("./amend.ts"),
  verify: () => import("./verify.ts"),
  deliver: () => import("./deliver.ts"),
  review: () => import("./review.ts"),
  attest: () => import("./attest.ts"),
  show: () => import("./show.ts"),
  diff: () => import("./diff.ts"),
  ls: () => import("./ls.ts"),
  history: () => import("./history.ts"),
  log: () => import("./log.ts"),
  abandon: () => import("./abandon.ts"),
  reconcile: () => import("./reconcile.ts"),
} satisfies Table;
