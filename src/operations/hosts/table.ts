import type { Table } from "../operation.ts";

export const hostOperations = {
  install: () => import("./install.ts"),
  uninstall: () => import("./uninstall.ts"),
  skill: () => import("./skill.ts"),
} satisfies Table;
