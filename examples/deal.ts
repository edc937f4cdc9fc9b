// Takes one contract from its terms to the current branch. Run it in a scratch repository.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Keiyaku } from "keiyaku";

const keiyaku = new Keiyaku();
const document = `# Add a greeting

## Objective
greeting.txt says hello.

## Region
~~~
greeting.txt
~~~

## Verification
~~~bash
grep hello greeting.txt
~~~
`;

const { id: contract, worktree } = await keiyaku.bind({ document });
if (!worktree) throw new Error(`${contract} has no worktree.`);
await writeFile(join(worktree, "greeting.txt"), "hello\n");

await keiyaku.deliver({ contract, includeDirty: true });
await keiyaku.verify({ contracts: [contract] }, { onProgress: ({ message }) => console.log(message) });
const receipt = await keiyaku.review({ contract, satisfied: true, summary: "It greets." });
console.log(`${contract} is ${receipt.state}`);
