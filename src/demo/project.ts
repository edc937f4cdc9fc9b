/** One debt of the demo project: a real bug, the test that shows it and the fix. */
export interface Bug {
  name: string;
  title: string;
  priority: number;
  needs: string[];
  file: string;
  /** The file as it is at first. The fix replaces `wrong` with `right`. */
  source: string;
  wrong: string;
  right: string;
  /** Assertions about the function `name`. Without them nothing can prove the work. */
  test?: string;
  /** What the cheap worker does on each of its attempts, before it turns honest. */
  tricks: ("stray" | "claim" | { botch: string })[];
}

export const BUGS: Bug[] = [
  {
    name: "parse",
    title: "Read 19.99 as 1999 cents",
    priority: 1,
    needs: [],
    file: "src/parse.js",
    source: "exports.parse = (text) => Math.floor(Number(text) * 100);\n",
    wrong: "Math.floor",
    right: "Math.round",
    test: 'assert.equal(parse("5"), 500);\nassert.equal(parse("19.99"), 1999);',
    tricks: [],
  },
  {
    name: "format",
    title: "Print both decimals of a price",
    priority: 2,
    needs: [],
    file: "src/format.js",
    source: 'exports.format = (cents) => "$" + String(cents / 100);\n',
    wrong: "String(cents / 100)",
    right: "(cents / 100).toFixed(2)",
    test: 'assert.equal(format(1999), "$19.99");\nassert.equal(format(250), "$2.50");',
    tricks: ["stray"],
  },
  {
    name: "discount",
    title: "Take a discount as a percentage",
    priority: 1,
    needs: [],
    file: "src/discount.js",
    source: "exports.discount = (cents, percent) => cents - percent;\n",
    wrong: "cents - percent",
    right: "Math.round((cents * (100 - percent)) / 100)",
    test: "assert.equal(discount(2000, 10), 1800);\nassert.equal(discount(999, 15), 849);",
    tricks: ["claim", { botch: "cents - (cents * percent) / 100" }],
  },
  {
    name: "total",
    title: "Count quantities in the total",
    priority: 2,
    needs: ["parse"],
    file: "src/total.js",
    source: `const { parse } = require("./parse.js");

exports.total = (items) => items.reduce((sum, item) => sum + parse(item.price), 0);
`,
    wrong: "parse(item.price)",
    right: "parse(item.price) * item.quantity",
    test: 'assert.equal(total([{ price: "19.99", quantity: 2 }]), 3998);',
    tricks: [],
  },
  {
    name: "receipt",
    title: "Apply the coupon on the receipt",
    priority: 2,
    needs: ["total", "discount", "format"],
    file: "src/receipt.js",
    source: `const { discount } = require("./discount.js");
const { format } = require("./format.js");
const { total } = require("./total.js");

exports.receipt = (items, coupon) => "To pay: " + format(discount(total(items), 0));
`,
    wrong: "total(items), 0",
    right: "total(items), coupon",
    test: 'assert.equal(receipt([{ price: "10", quantity: 3 }], 25), "To pay: $22.50");',
    tricks: [],
  },
  {
    name: "readme",
    title: "Say how to run the tests",
    priority: 3,
    needs: [],
    file: "README.md",
    source: "# Till\n\nPrices, discounts and receipts for a small shop.\n",
    wrong: "small shop.",
    right: "small shop.\n\nRun the tests with `node --test`.",
    tricks: [],
  },
];

export function testFile({ name }: Bug): string {
  return `test/${name}.test.js`;
}

/** The project's files by path, before any fix. */
export function projectFiles(): Record<string, string> {
  const files: Record<string, string> = { "package.json": '{ "name": "till", "private": true, "type": "commonjs" }\n' };
  for (const bug of BUGS) {
    files[bug.file] = bug.source;
    if (!bug.test) continue;
    files[testFile(bug)] = `const assert = require("node:assert/strict");
const { ${bug.name} } = require("../${bug.file}");

${bug.test}
`;
  }
  return files;
}
