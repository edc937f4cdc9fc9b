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
