// Prints the milliseconds that the board takes, RUNS times. Usage: board-client.js NODE RUNS open|fact CONTRACT
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const [node, runs, work, contract] = process.argv.slice(2);
const program = fileURLToPath(new URL("../dist/keiyaku.cjs", import.meta.url));

async function start() {
  const child = spawn(node, [program, "board", "--port", "0", "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  const link = new URL(`${await once(child.stdout, "data")}`);
  const headers = { authorization: `Bearer ${link.searchParams.get("token")}` };
  const post = async (verb, input) => {
    const response = await fetch(`${link.origin}/api/${verb}`, {
      method: "POST",
      headers,
      body: JSON.stringify(input),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  const events = (await fetch(`${link.origin}/api/events`, { headers })).body.getReader();
  await events.read();
  const overview = () => Promise.all([post("status", { limit: 200 }), post("inbox", { limit: 200 })]);
  return { post, events, overview, stop: () => child.kill() && once(child, "exit") };
}

const times = [];
const time = async (task) => {
  const started = performance.now();
  await task();
  times.push(performance.now() - started);
};
let board;
while (times.length <= Number(runs)) {
  if (work === "open") await board?.stop();
  if (work === "open" || !board) board = await start();
  if (work === "open" || times.length === 0) await time(board.overview);
  else {
    await board.post("amend", { contract, document: `## Append: Objective\n\nStep ${Math.random()}.\n` });
    await time(() => board.events.read().then(board.overview));
  }
}
await board.stop();
console.log(JSON.stringify(times.slice(1)));
