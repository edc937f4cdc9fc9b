/** Removes, in place, each link that closes a cycle. It does not recurse, as a chain may be as long as the backlog. */
export function breakCycles(links: Map<string, string[]>, removed: (from: string, to: string) => void): void {
  const onPath = new Map<string, boolean>();
  const enter = (id: string): { id: string; left: string[] } => {
    onPath.set(id, true);
    return { id, left: links.get(id)?.splice(0).reverse() ?? [] };
  };
  for (const start of links.keys()) {
    const path = onPath.has(start) ? [] : [enter(start)];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.left.pop();
      if (next === undefined) {
        onPath.set(top.id, false);
        path.pop();
      } else if (onPath.get(next)) removed(top.id, next);
      else {
        links.get(top.id)?.push(next);
        if (!onPath.has(next)) path.push(enter(next));
      }
    }
  }
}
