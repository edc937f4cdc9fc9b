import type { Table } from "../operation.ts";

export const kkachiOperations = {
  init: () => import("./init.ts"),
  setup: () => import("./setup.ts"),
  status: () => import("./status.ts"),
  next: () => import("./next.ts"),
  prompt: () => import("./prompt.ts"),
  mark: () => import("./mark.ts"),
  cancel: () => import("./cancel.ts"),
  rank: () => import("./rank.ts"),
  select: () => import("./select.ts"),
  explain: () => import("./explain.ts"),
  pending: () => import("./pending.ts"),
  apply: () => import("./apply.ts"),
  loop: () => import("./loop.ts"),
  doctor: () => import("./doctor.ts"),
  modes: () => import("./modes.ts"),
} satisfies Table;
