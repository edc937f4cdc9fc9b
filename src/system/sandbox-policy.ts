// What a confined program may touch, and how each system is told. Nothing here reads the disk.
import { dirname } from "node:path";
import { isInside } from "./files.ts";

export interface Rule {
  /** Absolute, existing and free of links. */
  path: string;
  /** `private` is an empty folder whose content no other program sees. */
  access: "write" | "read" | "private" | "hide";
  isFolder: boolean;
}

/** Everything else is read-only. The deepest rule decides, and of two for one path the later. */
export type Policy = Rule[];

/** The rules that change something, outermost first. */
export function layersOf(policy: Policy): Rule[] {
  const rules = [...new Map(policy.map((rule) => [rule.path, rule])).values()];
  const layers: Rule[] = [];
  for (const rule of rules.sort((a, b) => a.path.length - b.path.length)) {
    const outer = layers.findLast(({ path }) => isInside(rule.path, path));
    const around = outer?.access ?? "read";
    if (rule.access === around && around !== "write") continue;
    if (outer && around === "write") {
      // Renaming a folder on the way would carry the rule off and free its path. A mount point cannot be renamed.
      const between: Rule[] = [];
      for (let path = dirname(rule.path); path !== outer.path; path = dirname(path)) {
        between.unshift({ path, access: "write", isFolder: true });
      }
      layers.push(...between);
    }
    layers.push(rule);
  }
  return layers;
}

/** Root keeps its capabilities unless told otherwise, and could mount everything back. */
export const BUBBLEWRAP_BASE =
  "--die-with-parent --unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc".split(" ");

export function bubblewrapOptions(policy: Policy): string[] {
  const layers = layersOf(policy);
  const mounts = layers.flatMap(({ path, access, isFolder }) => {
    if (access === "write") return [path.startsWith("/dev/") ? "--dev-bind" : "--bind", path, path];
    if (access === "read") return ["--ro-bind", path, path];
    return isFolder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  });
  const sealed = layers.filter(({ access, isFolder }) => access === "hide" && isFolder);
  return [...BUBBLEWRAP_BASE, ...mounts, ...sealed.flatMap(({ path }) => ["--remount-ro", path])];
}

const SEATBELT_BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write* appleevent-send lsopen job-creation signal)",
  "(allow signal (target same-sandbox))",
  '(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|dtracehelper)$"))',
];

/** Seatbelt follows the last rule that matches. It has no mounts, so a private folder only keeps its sockets apart. */
export function seatbeltProfile(policy: Policy): string {
  const rules = layersOf(policy).flatMap(({ path, access, isFolder }) => {
    const name = `"${path.replace(/["\\]/g, "\\$&")}"`;
    const verb = (allowed: boolean): string => (allowed ? "allow" : "deny");
    return [
      `(${verb(access !== "hide")} file-read* (subpath ${name}))`,
      `(${verb(access === "write" || access === "private")} file-write* (subpath ${name}))`,
      `(${verb(access === "write" || access === "read")} network-outbound (remote unix-socket (subpath ${name})))`,
      ...(isFolder ? [`(deny file-write-unlink (literal ${name}))`] : []),
    ];
  });
  return [...SEATBELT_BASE, ...rules].join("\n");
}
