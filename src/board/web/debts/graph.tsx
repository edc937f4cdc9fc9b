import { Graph, graphlib, layout } from "@dagrejs/dagre";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { DebtRow } from "../../../debts/rows.ts";
import { useOperation } from "../api.ts";
import { href } from "../route.ts";
import { Empty, Pending } from "../ui/parts.tsx";
import { Priority, STATUSES } from "./status.tsx";

// Layout time grows faster than the graph, and a larger one could not be read anyway.
const MOST_DEBTS = 40;
const MOST_ARROWS = 120;
const BOX = { width: 164, height: 66 };

interface Point {
  x: number;
  y: number;
}

interface Drawing {
  width: number;
  height: number;
  places: Map<string, Point>;
  arrows: { from: string; to: string; path: string }[];
}

/** Dagre would weave unrelated groups together, so each is laid out alone, below the last. */
function draw(ids: string[], links: [string, string][]): Drawing {
  const whole = new Graph().setNodes(ids);
  for (const [from, to] of links) whole.setEdge(from, to);
  const drawing: Drawing = { width: 0, height: 0, places: new Map(), arrows: [] };
  for (const group of graphlib.alg.components(whole)) {
    const own = links.filter(([from]) => group.includes(from));
    const { width, height, places, arrows } = drawGroup(group.sort(), own, drawing.height);
    drawing.width = Math.max(drawing.width, width);
    drawing.height += height;
    for (const [id, place] of places) drawing.places.set(id, place);
    drawing.arrows.push(...arrows);
  }
  return drawing;
}

function drawGroup(ids: string[], links: [string, string][], top: number): Drawing {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 40, marginx: 20, marginy: 20 });
  for (const id of ids) graph.setNode(id, { ...BOX });
  for (const [from, to] of links) graph.setEdge(from, to, {});
  layout(graph);
  const places = new Map(ids.map((id): [string, Point] => [id, { x: graph.node(id).x, y: top + graph.node(id).y }]));
  const arrows = links.map(([from, to]) => {
    const side = (id: string, by: number): Point => ({ x: graph.node(id).x + by, y: top + graph.node(id).y });
    // Dagre's odd points lie between columns. The even ones steer a long arrow round the boxes of a column.
    const bends = (graph.edge(from, to).points as Point[])
      .slice(1, -1)
      .flatMap(({ x, y }, at) =>
        at % 2 ? [-1, 1].map((sign) => ({ x: x + (sign * BOX.width) / 2, y: top + y })) : [],
      );
    const points = [side(from, BOX.width / 2), ...bends, side(to, -BOX.width / 2 - 7)];
    const path = points.map(({ x, y }, at) => {
      const last = points[at - 1];
      return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    });
    return { from, to, path: path.join("") };
  });
  return { width: graph.graph().width ?? 0, height: graph.graph().height ?? 0, places, arrows };
}

export function DebtGraph({ id }: { id: string | undefined }): VNode {
  const { data, error } = useOperation("debt graph", { id, limit: MOST_DEBTS }, ["debts", "journal"]);
  if (!data || error) return <Pending error={error} />;
  if (data.total === 0) return <Empty title="No open debt needs another">Edit a debt to say what it needs.</Empty>;
  return <Picture rows={data.rows} total={data.total} selected={id} />;
}

function Picture({ rows, total, selected }: { rows: DebtRow[]; total: number; selected: string | undefined }): VNode {
  // Sorted, so that choosing another debt of the same group moves nothing.
  const sorted = [...rows].sort((a, b) => (a.id < b.id ? -1 : 1));
  const ids = rows.map(({ id }) => id);
  const links = sorted.flatMap(({ id, needs }) =>
    needs.filter((need) => ids.includes(need)).map((need): [string, string] => [need, id]),
  );
  const drawing = useMemo(() => draw(ids, links.slice(0, MOST_ARROWS)), [JSON.stringify([ids, links])]);
  const frame = useRef<HTMLDivElement>(null);
  const focus = drawing.places.get(selected ?? "");
  useLayoutEffect(() => {
    const box = frame.current;
    if (box && focus) box.scrollTo(focus.x - box.clientWidth / 2, focus.y - box.clientHeight / 2);
  }, [focus?.x, focus?.y]);
  const place = (id: string): Point => drawing.places.get(id) ?? { x: 0, y: 0 };
  const shown = total > rows.length ? `${rows.length} of ${total.toLocaleString("en")}` : `all ${total}`;
  return (
    <>
      <p class="debt-caption small muted">
        {total === 1
          ? "This debt needs no other, and none needs it."
          : selected
            ? `Showing ${shown} debts in this one's group${total > rows.length ? ", those nearest to it" : ""}.`
            : `Showing ${shown} open debts that are linked. Choose one to see its own group.`}{" "}
        {links.length > MOST_ARROWS && `Only ${MOST_ARROWS} of their ${links.length} arrows are drawn. `}
        {links.length > 0 && "An arrow points to the debt that waits."}
      </p>
      <div class="debt-graph" ref={frame}>
        <svg width={drawing.width} height={drawing.height} aria-label="Dependency graph">
          <marker id="debt-arrow" markerWidth="7" markerHeight="8" refY="4" markerUnits="userSpaceOnUse">
            <path d="M0,0 7,4 0,8z" />
          </marker>
          {drawing.arrows.map(({ from, to, path }) => (
            <path key={`${from} ${to}`} d={path} class={from === selected || to === selected ? "near" : ""} />
          ))}
          {sorted
            .sort((a, b) => place(a.id).x - place(b.id).x || place(a.id).y - place(b.id).y)
            .map(({ id, title, status, priority }) => (
              <foreignObject key={id} x={place(id).x - BOX.width / 2} y={place(id).y - BOX.height / 2} {...BOX}>
                <a href={href("debts", id)} class={STATUSES[status].tone} title={title} aria-current={id === selected}>
                  <span>{title}</span>
                  <span class="small">
                    <Priority priority={priority} /> {STATUSES[status].label}
                  </span>
                </a>
              </foreignObject>
            ))}
        </svg>
      </div>
    </>
  );
}
