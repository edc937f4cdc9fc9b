import { statSync } from "node:fs";
import { type Contract, testimonyOn } from "../core/contract.ts";
import { checkLabel, checkPositions } from "../core/evidence.ts";
import { Refusal } from "../core/refusal.ts";
import { ifPresent, readTail } from "../system/files.ts";

export interface CheckLog {
  id: string;
  requirement: string;
  label: string;
  /** Of the check's newest run, which may have been on older work. Null when it has never run. */
  satisfied: boolean | null;
  /** Null when no output is kept. */
  text: string | null;
  /** The start is left out. */
  cut: boolean;
}

/** The end of what a check printed in its newest run. `selector` is a requirement's id, or a check's name or position. */
export function checkLog(contract: Contract, selector: string, bytes: number): CheckLog {
  const { id } = contract;
  const check = checkPositions(contract).find((one, at) => [one.id, one.name, `${at + 1}`].includes(selector));
  if (!check) throw new Refusal("not-found", `${id} has no check ${selector}.`, { hint: `keiyaku show ${id}` });
  const [run] = testimonyOn(contract, check.id);
  const { log, at, output } = run ?? {};
  // A log that is newer than the verdict belongs to a later run, such as another train's.
  const isOwn = (path: string): boolean => Math.floor(statSync(path).mtimeMs) <= Date.parse(at ?? "");
  const tail = log ? ifPresent(() => (isOwn(log) ? readTail(log, bytes) : undefined)) : undefined;
  const kept = tail ?? { text: output?.slice(-bytes) ?? null, cut: !!output };
  return { id, requirement: check.id, label: checkLabel(check), satisfied: run?.satisfied ?? null, ...kept };
}
