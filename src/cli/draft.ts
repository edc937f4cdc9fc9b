import type { Context } from "../core/context.ts";
import { randomHex } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import { locate, stateDir } from "../store/project.ts";
import { writeAtomic } from "../system/files.ts";

/** Saves refused stdin, which may be the only copy, and adds its path to the refusal. */
export function withDraft(refusal: Refusal, text: string, context: Context): Refusal {
  try {
    const path = stateDir(locate(context), "drafts", `${randomHex(8)}.md`);
    writeAtomic(path, text);
    const message = `${refusal.message}\nYour text is saved as a draft in ${path}`;
    return new Refusal(refusal.code, message, { ...refusal.toJSON(), about: [...refusal.about, path] });
  } catch {
    return refusal;
  }
}
