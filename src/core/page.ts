/** How every list is returned. `total` counts the rows before any limit. */
export interface Page<Row> {
  rows: Row[];
  total: number;
}

export function page<Row>(all: Row[], limit: number): Page<Row> {
  return { rows: all.slice(0, limit), total: all.length };
}
