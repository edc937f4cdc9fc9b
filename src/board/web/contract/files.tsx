import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ContractDiff, FileRow } from "../../../contracts/diff.ts";
import { Badge, Button } from "../ui/parts.tsx";
import { filesOf, type Line } from "./patch.ts";

/** The browser lays out only the blocks near the screen. */
const BLOCK_LINES = 100;
const LISTED_FILES = 200;

export function Sizes({ added, removed }: Pick<FileRow, "added" | "removed">): VNode {
  return (
    <span class="sizes mono">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}

function Marks(row: FileRow): VNode {
  return (
    <>
      {row.judging && <Badge tone="warn">judging file</Badge>}
      {row.status !== "changed" && <Badge>{row.status}</Badge>}
      {row.binary ? <Badge>binary</Badge> : <Sizes {...row} />}
    </>
  );
}

export function FileList({ rows, onPick }: { rows: FileRow[]; onPick(path: string): void }): VNode {
  const [shown, setShown] = useState(LISTED_FILES);
  return (
    <details class="file-list">
      <summary>Show one file</summary>
      <ul>
        {rows.slice(0, shown).map((row) => (
          <li key={row.path} class="cluster">
            <button type="button" class="mono" onClick={() => onPick(row.path)}>
              {row.path}
            </button>
            <Marks {...row} />
          </li>
        ))}
      </ul>
      {rows.length > shown && <Button onClick={() => setShown(shown + LISTED_FILES)}>More files</Button>}
    </details>
  );
}

export function Files({ patch, rows }: ContractDiff): VNode {
  return useMemo(
    () => (
      <>
        {filesOf(patch).map((lines, at) => {
          const row = rows[at];
          return (
            <details key={row?.path} class="file" open>
              <summary class="cluster">
                <strong class="mono">{row?.path}</strong>
                {row && <Marks {...row} />}
              </summary>
              {Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, block) => (
                <div key={block} class={block > 0 ? "block later" : "block"}>
                  {lines.slice(block * BLOCK_LINES, (block + 1) * BLOCK_LINES).map(drawLine)}
                </div>
              ))}
            </details>
          );
        })}
      </>
    ),
    [patch, rows],
  );
}

function drawLine({ kind, text, before, after }: Line): VNode {
  return (
    <div class={`line ${kind}`} data-before={before} data-after={after}>
      <code>{text}</code>
    </div>
  );
}
