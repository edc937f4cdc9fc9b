import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ContractDiff } from "../../../contracts/diff.ts";
import type { Receipt } from "../../../contracts/receipt.ts";
import { count } from "../../../core/plain.ts";
import { Refusal } from "../../../core/refusal.ts";
import { call, useOperation } from "../api.ts";
import { Button, Card, Empty, Pending } from "../ui/parts.tsx";
import { useAction } from "../ui/toast.tsx";
import { FileList, Files, Sizes } from "./files.tsx";
import { isLive } from "./standing.tsx";
import { Verdict } from "./verdict.tsx";

const PAGE = 60_000;

/** The diff and the verdict on it. Only the reader replaces what is on screen, so a verdict is on what was read. */
export function Change({ receipt }: { receipt: Receipt }): VNode {
  const contract = receipt.id;
  const live = isLive(receipt);
  const [whole, setWhole] = useState<ContractDiff>();
  const [single, setSingle] = useState<ContractDiff>();
  const [busy, start] = useAction();
  const first = useOperation("diff", whole ? null : { contract, limit: PAGE });
  useEffect(() => setWhole((kept) => kept ?? first.data), [first.data]);
  const now = useOperation("diff", whole && live ? { contract, limit: 1 } : null, ["journal", "refs"]).data;
  const [outdated, setOutdated] = useState<ContractDiff>();
  if (!whole)
    return (
      <Card title="Change">
        <Pending error={first.error} />
      </Card>
    );

  const shown = single ?? whole;
  const moved = live && now && now !== outdated && (now.patchId !== whole.patchId || now.terms !== whole.terms);
  const reload = async (): Promise<void> => {
    setWhole(await call("diff", { contract, limit: PAGE }));
    setSingle(undefined);
    setOutdated(now);
  };
  const read = async (path: string[], before?: ContractDiff): Promise<void> => {
    const page = await call("diff", { contract, path, limit: PAGE, offset: before?.next ?? 0 });
    if (page.patchId !== whole.patchId) {
      throw new Refusal("moved", "The change has moved since you opened it. Reload it to read on.");
    }
    (path.length > 0 ? setSingle : setWhole)({
      ...page,
      seen: whole.seen,
      terms: whole.terms,
      commit: whole.commit,
      patch: (before?.patch ?? "") + page.patch,
    });
  };
  const sum = (key: "added" | "removed"): number => whole.rows.reduce((total, row) => total + row[key], 0);
  const reloader = (
    <Button busy={busy} onClick={() => start(reload)}>
      Reload the change
    </Button>
  );
  return (
    <div class="change">
      <Card
        title="Change"
        actions={
          (whole.total > 0 || receipt.delivered) && (
            <>
              <span class="muted small">
                {count(whole.total, "file")} at <code>{whole.commit.slice(0, 8)}</code>
              </span>
              <Sizes added={sum("added")} removed={sum("removed")} />
              {live && <Verdict contract={contract} seen={whole.seen} />}
              {moved && (
                <div class="notice warn moved cluster" role="status">
                  <p>
                    {now.terms === whole.terms ? "The work has" : "The terms have"} moved on. This is still the change
                    that you opened.
                  </p>
                  {reloader}
                </div>
              )}
            </>
          )
        }
      >
        {whole.total === 0 && (
          <Empty title={moved ? "The work has moved on" : "No file is changed"}>
            {!receipt.delivered && live && reloader}
          </Empty>
        )}
        {single ? (
          <p class="file-list cluster">
            One file of {whole.total}. <Button onClick={() => setSingle(undefined)}>Show all files</Button>
          </p>
        ) : (
          (whole.total > 3 || whole.next !== null || whole.rows.some(({ binary }) => binary)) && (
            <FileList rows={whole.rows} onPick={(path) => start(() => read([path]))} />
          )
        )}
        <Files {...shown} />
        {shown.next !== null && (
          <footer class="cluster padded">
            <Button busy={busy} onClick={() => start(() => read(shown.paths, shown))}>
              Show more
            </Button>
            <span class="muted">{Math.floor((shown.next / shown.length) * 100)}% is shown</span>
            {!moved && <span class="end">{reloader}</span>}
          </footer>
        )}
      </Card>
    </div>
  );
}
