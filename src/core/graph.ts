/** Where a node leads. Nothing here recurses, so a chain may be as long as the ledger, and may loop. */
export type Edges<Node> = (node: Node) => Iterable<Node>;

/** A shortest way from `start` back to itself, both ends included, if there is one. */
export function cycleThrough<Node>(start: Node, edges: Edges<Node>): Node[] | undefined {
  const cameFrom = new Map<Node, Node | undefined>([[start, undefined]]);
  for (const node of cameFrom.keys()) {
    for (const next of edges(node)) {
      if (next === start) {
        const path = [start];
        for (let at: Node | undefined = node; at !== undefined; at = cameFrom.get(at)) path.push(at);
        return path.reverse();
      }
      if (!cameFrom.has(next)) cameFrom.set(next, node);
    }
  }
  return undefined;
}

/** How many other nodes `start` leads to at any depth, counting no further than `most`. */
export function countReached<Node>(start: Node, edges: Edges<Node>, most: number): number {
  const seen = new Set([start]);
  for (const node of seen) {
    for (const next of edges(node)) if (seen.add(next).size > most) return most;
  }
  return seen.size - 1;
}

/** For each node that `sources` are or lead to, the earliest source that does. */
export function firstSources<Node>(sources: Iterable<Node>, edges: Edges<Node>): Map<Node, Node> {
  const found = new Map<Node, Node>();
  for (const source of sources) {
    const stack = [source];
    for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
      if (found.has(node)) continue;
      found.set(node, source);
      for (const next of edges(node)) stack.push(next);
    }
  }
  return found;
}

/** Every node that `starts` lead to, each after all that it leads to, loops apart. */
function postorder<Node>(starts: Node[], edges: Edges<Node>): Node[] {
  const seen = new Set<Node>();
  const order: Node[] = [];
  const stack = starts.map((node) => ({ node, entered: false }));
  for (let step = stack.pop(); step; step = stack.pop()) {
    const { node, entered } = step;
    if (entered) order.push(node);
    else if (!seen.has(node)) {
      seen.add(node);
      stack.push({ node, entered: true });
      for (const next of edges(node)) stack.push({ node: next, entered: false });
    }
  }
  return order;
}

/** The same edges, pointing back. */
export function reversed<Node>(nodes: Iterable<Node>, edges: Edges<Node>): (node: Node) => Node[] {
  const back = new Map<Node, Node[]>();
  for (const node of nodes) for (const next of edges(node)) back.get(next)?.push(node) ?? back.set(next, [node]);
  return (node) => back.get(node) ?? [];
}

/** One cycle from each group of nodes that all lead to each other, in linear time (Kosaraju's method). */
export function cycles<Node>(nodes: Node[], edges: Edges<Node>): Node[][] {
  const order = postorder(nodes, edges).reverse();
  const leaders = firstSources(order, reversed(order, edges));
  return [...new Set(leaders.values())].flatMap((leader) => {
    const cycle = cycleThrough(leader, (node) => [...edges(node)].filter((next) => leaders.get(next) === leader));
    return cycle ? [cycle] : [];
  });
}

/** A cycle on one line, without the middle of a long one. */
export function describeCycle(cycle: string[]): string {
  return (cycle.length > 8 ? [...cycle.slice(0, 6), "…", cycle[0]] : cycle).join(" → ");
}
