import { makeCheck } from "../core/check.ts";
import type { Rules } from "../core/contract.ts";
import { digest } from "../core/digest.ts";
import { parseDuration } from "../core/duration.ts";
import { didYouMean } from "../core/nearest.ts";
import { Refusal } from "../core/refusal.ts";
import type { Settings } from "../core/settings.ts";

/** What the settings ask of a contract bound now. */
export function rulesFrom(settings: Settings, withoutChecks: string[] = []): Rules {
  const names = Object.keys(settings.checks ?? {});
  const unknown = withoutChecks.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new Refusal("unknown-check", `There is no project check "${unknown}".${didYouMean(unknown, names)}`, {
      hint: "keiyaku settings",
    });
  }
  const checks = Object.entries(settings.checks ?? {})
    .filter(([name]) => !withoutChecks.includes(name))
    .map(([name, { run, timeout }]) => ({
      ...makeCheck("bash", run, timeout ? parseDuration(timeout) : undefined),
      name,
    }));
  const setup = settings.worktree ?? {};
  return { checks, judging: settings.judge?.files ?? [], setup, setupId: digest(JSON.stringify(setup)) };
}
