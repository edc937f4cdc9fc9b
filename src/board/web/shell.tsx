import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { connection } from "./connection.ts";
import { ContractView } from "./contract/view.tsx";
import { Debts } from "./debts/debts.tsx";
import { Overview } from "./overview/view.tsx";
import { href, route } from "./route.ts";
import { Run } from "./run/run.tsx";
import { Empty } from "./ui/parts.tsx";
import { Toasts } from "./ui/toast.tsx";

/** By the first part of the address. Each is given the rest. */
const views = new Map<string, (rest: string[]) => VNode>([
  ["", () => <Overview />],
  ["contract", (rest) => <ContractView key={rest.join("/")} id={rest.join("/")} />],
  ["debts", ([id]) => <Debts id={id || undefined} />],
  ["run", () => <Run />],
]);

const sections = { "": "Overview", debts: "Debts", run: "Run" };
const states = { connecting: "Connecting", live: "Live", lost: "Offline", refused: "Locked" };

export function Shell(): VNode {
  const [page = "", ...rest] = route.use();
  const state = connection.use();
  const main = useRef<HTMLElement>(null);
  // The link that led here may be gone, and the keyboard's place with it.
  useEffect(() => {
    scrollTo(0, 0);
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [page]);
  return (
    <>
      <header class="top">
        <a class="brand" href={href()}>
          Keiyaku
        </a>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([name, label]) => (
            <a key={name} href={href(name)} aria-current={name === page ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <span class={`link ${state}`} role="status">
          {states[state]}
        </span>
      </header>
      {state === "lost" && (
        <p class="notice warn offline" role="alert">
          Connection lost. What you see may be out of date. Reconnecting…
        </p>
      )}
      <main ref={main} tabIndex={-1}>
        {state === "refused" ? (
          <div role="alert">
            <Empty title="This link's token is missing or out of date">
              Open the link that <code>keiyaku board</code> printed. It makes a new one each time it starts.
            </Empty>
          </div>
        ) : (
          (views.get(page)?.(rest) ?? <Empty title="There is no such page" />)
        )}
      </main>
      <Toasts />
    </>
  );
}
