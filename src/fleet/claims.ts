import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Project, Repository } from "../store/project.ts";
import { ifPresent } from "../system/files.ts";
import { type Release, tryLock } from "../system/lock.ts";

/** Nobody holds the door for longer than it takes to try one lock. */
const DOOR_WAIT_MS = 5000;

export function claimsFolder(project: Project): string {
  return join(project.state, "locks", "run");
}

function claimPath(repo: Repository, debt: string): string {
  return join(claimsFolder(repo), process.getBuiltinModule("node:crypto").hash("sha1", debt));
}

/** A lock can be seen only by taking it. The door keeps a run from mistaking such a look for another run's claim. */
function behindDoor<Result>(repo: Repository, work: () => Result): Result {
  const leave = tryLock(`${claimsFolder(repo)}-door`, DOOR_WAIT_MS);
  try {
    return work();
  } finally {
    leave?.();
  }
}

/** Keeps other runs off a debt, also between two of its contracts. Undefined when one of them has it. */
export function claim(repo: Repository, debt: string): Release | undefined {
  const path = claimPath(repo, debt);
  const release = behindDoor(repo, () => tryLock(path));
  if (!release) return undefined;
  return () => {
    release();
    // No fact marks this moment, from which the debt may need a person, so the board watches the file's time.
    ifPresent(() => utimesSync(path, new Date(), new Date()));
  };
}

export function isClaimed(repo: Repository, debt: string): boolean {
  const path = claimPath(repo, debt);
  if (!existsSync(path)) return false;
  return behindDoor(repo, () => {
    const release = tryLock(path);
    release?.();
    return !release;
  });
}
