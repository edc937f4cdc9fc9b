import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { useId } from "preact/hooks";
import type { Refusal } from "../../../core/refusal.ts";

export type Tone = "plain" | "accent" | "good" | "warn" | "bad";

interface Parent {
  children?: ComponentChildren;
}

/** A busy button ignores clicks but keeps the focus, which a disabled one would lose. */
export function Button({
  kind = "plain",
  busy = false,
  onClick,
  ...rest
}: ComponentProps<"button"> & { kind?: "plain" | "primary" | "danger" | "quiet"; busy?: boolean }): VNode {
  const click = busy ? (event: Event): void => event.preventDefault() : onClick;
  return <button type="button" class={`button ${kind}`} aria-disabled={busy} onClick={click} {...rest} />;
}

export function Badge({ tone = "plain", children }: Parent & { tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A titled region. Its children reach its edges: use `.rows`, a table or `.padded`. */
export function Card(
  props: Parent & { title: string; count?: number | undefined; actions?: ComponentChildren },
): VNode {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{props.title}</h2>
        {props.count !== undefined && <span class="count">{props.count.toLocaleString("en")}</span>}
        {props.actions && <div class="cluster end">{props.actions}</div>}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Problem({ error }: { error: Refusal }): VNode {
  return (
    <div class="notice bad" role="alert">
      <p class="lines">{error.message}</p>
      {error.hint && <p class="mono">{error.hint}</p>}
    </div>
  );
}

/** Stands in for an answer that has not come. */
export function Pending({ error }: { error?: Refusal | undefined }): VNode {
  return error ? <Problem error={error} /> : <p class="empty loading">Loading…</p>;
}
