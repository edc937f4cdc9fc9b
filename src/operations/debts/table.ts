import type { Table } from "../operation.ts";

export const debtOperations = {
  "debt add": () => import("./add.ts"),
  "debt ls": () => import("./ls.ts"),
  "debt ready": () => import("./ready.ts"),
  "debt next": () => import("./next.ts"),
  "debt show": () => import("./show.ts"),
  "debt accept": () => import("./accept.ts"),
  "debt answer": () => import("./answer.ts"),
  "debt done": () => import("./done.ts"),
  "debt drop": () => import("./drop.ts"),
  "debt reopen": () => import("./reopen.ts"),
  "debt update": () => import("./update.ts"),
  "debt blocked": () => import("./blocked.ts"),
  "debt tree": () => import("./tree.ts"),
  "debt query": () => import("./query.ts"),
  "debt rank": () => import("./rank.ts"),
  "debt explain": () => import("./explain.ts"),
  "debt doctor": () => import("./doctor.ts"),
  "debt migrate": () => import("./migrate.ts"),
  "debt import": () => import("./import.ts"),
} satisfies Table;
