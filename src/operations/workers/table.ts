import type { Table } from "../operation.ts";

export const workerOperations = {
  call: () => import("./call.ts"),
  wait: () => import("./wait.ts"),
  tell: () => import("./tell.ts"),
  kill: () => import("./kill.ts"),
} satisfies Table;
