import { join } from "node:path";

/** The head of an ES module that a host loads: `bundle` is an entry of our build and `node` runs our scripts. */
export function stubHead(entry: string): string {
  return `import { createRequire } from "node:module";

const node = ${JSON.stringify(process.execPath)};
const bundle = createRequire(node)(${JSON.stringify(join(__dirname, `${entry}.cjs`))});
`;
}
