import type { ContractDiff, FileRow } from "../../contracts/diff.ts";
import { count, few, oneLine, shellWord } from "../../core/plain.ts";
import { indent, lines, some } from "../layout.ts";

function fileLine({ path, status, judging, binary, added, removed }: FileRow): string {
  const name = /^[ -~]*$/.test(path) ? path : JSON.stringify(path);
  return `${status} ${name} · ${binary ? "binary" : `+${added} -${removed}`}${judging ? " · judging file" : ""}`;
}

export function renderDiff(diff: ContractDiff): string {
  const { id, target, conflicts, next } = diff;
  if (diff.total === 0) return `${id} changes nothing on ${target}.`;
  const paths = diff.paths.map((path) => ` --path=${shellWord(path)}`).join("");
  return lines(
    `${id} · ${count(diff.total, "file")} against ${target} · ${oneLine(diff.title, 120)}`,
    conflicts.length > 0 && `  conflicts with ${target} in ${few(conflicts)}; shown against the merge base`,
    diff.offset === 0 && indent(lines(some(diff.rows.map(fileLine), 40))),
    `  to review exactly this, add --seen ${diff.seen}`,
    "",
    diff.patch.replace(/\n$/, ""),
    next !== null && `… ${diff.length - next} more characters: keiyaku diff ${id}${paths} --offset ${next}`,
  );
}
