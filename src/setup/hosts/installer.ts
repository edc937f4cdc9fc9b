import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Context } from "../../core/context.ts";
import { didYouMean } from "../../core/nearest.ts";
import { asRefusal, Refusal, usage } from "../../core/refusal.ts";
import { locate } from "../../store/project.ts";
import { readJson, remove, removeIfEmpty, writeAtomic } from "../../system/files.ts";
import { findProgram } from "../../system/programs.ts";
import type { Host, Scope, Site } from "./host.ts";
import { hosts } from "./table.ts";

interface Request {
  hosts?: string[] | undefined;
  target?: string[] | undefined;
  all: boolean;
  project: boolean;
  global: boolean;
}

export interface Outcome {
  host: string;
  title: string;
  scope: Scope;
  state: "installed" | "removed" | "skipped" | "failed";
  notes: string[];
}

type Result = Pick<Outcome, "state" | "notes">;

interface Step {
  needsProgram: boolean;
  take(host: Host, site: Site, places: Places, present: boolean): Promise<Result>;
}

/** Where a host has the plugin: `global`, or the roots of projects. The last to leave takes the folder with it. */
interface Places {
  here: boolean;
  set(here: boolean): void;
}

function placesOf(folder: string, place: string): Places & { alone: boolean } {
  const path = `${folder}.json`;
  // Projects that have since been deleted are forgotten.
  const known = (readJson(path) ?? []) as string[];
  const others = known.filter((each) => each !== place && (each === "global" || existsSync(each)));
  const set = (here: boolean): void => {
    if (here || others.length > 0) {
      writeAtomic(path, JSON.stringify(here ? [...others, place] : others));
      return;
    }
    remove(folder);
    remove(path);
    removeIfEmpty(dirname(folder));
  };
  return { here: known.includes(place), alone: others.length === 0, set };
}

export const install: Step = {
  needsProgram: true,
  async take(host, site, places) {
    const files = Object.entries(host.files(site));
    // Recorded first, so that uninstall can undo an installation that failed half-way.
    places.set(true);
    remove(site.folder);
    for (const [path, content] of files) {
      writeAtomic(
        join(site.folder, path),
        typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`,
      );
    }
    return { state: "installed", notes: (await host.install(site)) ?? [] };
  },
};

export const uninstall: Step = {
  needsProgram: false,
  async take(host, site, places, present) {
    if (!places.here) {
      const elsewhere = site.alone ? [] : ["It is installed in another scope or project."];
      return {
        state: "skipped",
        notes: [`It is not installed ${site.scope === "global" ? "globally" : "here"}.`, ...elsewhere],
      };
    }
    if (present) await host.uninstall(site);
    places.set(false);
    return { state: "removed", notes: present ? [] : [`${host.title} is not on PATH, so its own settings were left.`] };
  },
};

async function choose(
  request: Request,
  { env }: Context,
  step: Step,
): Promise<{ name: string; host: Host; unfit?: string }[]> {
  const known = Object.keys(hosts);
  const named = [...(request.hosts ?? []), ...(request.target ?? [])].map((name) => name.toLowerCase());
  const all = request.all || named.includes("all");
  if (request.project && request.global) throw usage("Give --project or --global, not both.");
  if (!all && named.length === 0) throw usage(`Name a host (${known.join(", ")}), or give --all.`);
  const unknown = named.find((name) => name !== "all" && !known.includes(name));
  if (unknown !== undefined)
    throw usage(`There is no host ${unknown}.${didYouMean(unknown, known)} The hosts are ${known.join(", ")}.`);
  const chosen = [];
  for (const [name, load] of Object.entries(hosts).filter(([name]) => all || named.includes(name))) {
    const host = (await load()).default;
    const asked = (["project", "global"] as const).find((scope) => request[scope] && !host.scopes.includes(scope));
    const unfit = asked
      ? `${host.title} has no ${asked} scope.`
      : step.needsProgram && !findProgram(env, name) && `${name} is not on PATH.`;
    if (unfit && named.includes(name)) throw new Refusal("host-unfit", unfit, { about: [name] });
    chosen.push({ name, host, ...(unfit && { unfit }) });
  }
  return chosen;
}

/** Takes a step in each host asked for. One host's failure does not stop the others. */
export async function eachHost(request: Request, context: Context, step: Step): Promise<{ hosts: Outcome[] }> {
  const { home, root } = locate(context);
  const outcomes: Outcome[] = [];
  for (const { name, host, unfit } of await choose(request, context, step)) {
    const folder = join(home, "plugins", name);
    const at = (scope: Scope): ReturnType<typeof placesOf> => placesOf(folder, scope === "global" ? scope : root);
    const asked = (["project", "global"] as const).find((scope) => request[scope]);
    // With no scope given, an installation that is already there is the one meant.
    const scope = asked ?? host.scopes.find((each) => at(each).here) ?? host.scopes[0];
    const places = at(scope);
    const result = unfit
      ? { state: "skipped" as const, notes: [unfit] }
      : await step
          .take(
            host,
            { ...context, cwd: root, scope, folder, alone: places.alone },
            places,
            !!findProgram(context.env, name),
          )
          .catch((error) => {
            context.signal.throwIfAborted();
            return { state: "failed" as const, notes: [asRefusal(error).message] };
          });
    outcomes.push({ host: name, title: host.title, scope, ...result });
  }
  return { hosts: outcomes };
}
