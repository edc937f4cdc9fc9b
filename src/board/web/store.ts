import { useEffect, useReducer } from "preact/hooks";

export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** The value, drawing the component again when it changes. */
  use(): Value;
}

/** A value that the whole page shares. */
export function store<Value>(initial: Value): Store<Value> {
  let current = initial;
  const watchers = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      if (value === current) return;
      current = value;
      for (const watcher of watchers) watcher();
    },
    use() {
      const drawn = current;
      const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
      useEffect(() => {
        watchers.add(redraw);
        if (drawn !== current) redraw();
        return () => void watchers.delete(redraw);
      }, []);
      return drawn;
    },
  };
}
