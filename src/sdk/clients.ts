import type { Preview } from "../fleet/preview.ts";
import type { RunReport } from "../fleet/report.ts";
import { contractOperations } from "../operations/contracts/table.ts";
import { debtOperations } from "../operations/debts/table.ts";
import { fleetOperations } from "../operations/fleet/table.ts";
import { kkachiOperations } from "../operations/kkachi/table.ts";
import { projectOperations } from "../operations/project/table.ts";
import { workerOperations } from "../operations/workers/table.ts";
import { clientOf, type InputOf, type Methods, type Options, type RunOptions } from "./methods.ts";

const verbs = { ...projectOperations, ...fleetOperations, ...contractOperations, ...workerOperations };

type RunInput = InputOf<typeof verbs.run>;

/** Narrows `run`, whose events have known fields and whose result depends on `dryRun`. */
interface Runs {
  run(input: RunInput & { dryRun: true }, options?: RunOptions): Promise<Preview>;
  run(input?: RunInput & { dryRun?: false }, options?: RunOptions): Promise<RunReport>;
  run(input?: RunInput, options?: RunOptions): Promise<RunReport | Preview>;
}

/** The debt ledger. It needs no git. */
export class Debts extends clientOf<Methods<typeof debtOperations>>(debtOperations) {}

/** A project's contracts, workers and runs. */
export class Keiyaku extends clientOf<Methods<Omit<typeof verbs, "run">> & Runs>(verbs) {
  /** The same project's ledger. */
  readonly debts: Debts;

  constructor(options?: Options) {
    super(options);
    this.debts = new Debts(options);
  }
}

/** Ranking a task file, and the one-task loop. */
export class Kkachi extends clientOf<Methods<typeof kkachiOperations>>(kkachiOperations) {}
