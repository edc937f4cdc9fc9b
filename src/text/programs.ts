import { contractOperations } from "../operations/contracts/table.ts";
import { debtOperations } from "../operations/debts/table.ts";
import { fleetOperations } from "../operations/fleet/table.ts";
import { hostOperations } from "../operations/hosts/table.ts";
import { kkachiOperations } from "../operations/kkachi/table.ts";
import type { Operation, Table } from "../operations/operation.ts";
import { projectOperations } from "../operations/project/table.ts";
import { workerOperations } from "../operations/workers/table.ts";

/** A group of verbs, with their renderers. */
export interface Area {
  title: string;
  verbs: Table;
  /** Its verbs open a surface, which checks the caller of each operation that it goes on to invoke. */
  surface?: boolean;
  text(): Promise<{ renderers: Record<string, (result: never) => string> }>;
}

export interface Program {
  name: string;
  summary: string;
  areas: Area[];
}

const hosts: Area = { title: "Your agent", verbs: hostOperations, text: () => import("./hosts/renderers.ts") };

export const keiyaku: Program = {
  name: "keiyaku",
  summary: "Hand a backlog to coding agents and land only what is proven.",
  areas: [
    { title: "Project", verbs: projectOperations, text: () => import("./project/renderers.ts") },
    { title: "Run", verbs: fleetOperations, text: () => import("./fleet/renderers.ts") },
    { title: "Debts", verbs: debtOperations, text: () => import("./debts/renderers.ts") },
    { title: "Contracts", verbs: contractOperations, text: () => import("./contracts/renderers.ts") },
    { title: "Workers", verbs: workerOperations, text: () => import("./workers/renderers.ts") },
    hosts,
  ],
};

export const kkachi: Program = {
  name: "kkachi",
  summary: "Rank a task file and work through it one task at a time.",
  areas: [{ title: "Commands", verbs: kkachiOperations, text: () => import("./kkachi/renderers.ts") }, hosts],
};

export interface Verb {
  name: string;
  operation: Operation;
  surface: boolean;
  render(result: unknown): Promise<string>;
}

export function verbNames(program: Program): string[] {
  return program.areas.flatMap((area) => Object.keys(area.verbs));
}

export async function loadVerb(program: Program, name: string): Promise<Verb | undefined> {
  const area = program.areas.find(({ verbs }) => Object.hasOwn(verbs, name));
  const load = area?.verbs[name];
  if (!area || !load) return undefined;
  return {
    name,
    operation: (await load()).default,
    surface: area.surface ?? false,
    render: async (result) => (await area.text()).renderers[name]?.(result as never) ?? "",
  };
}
