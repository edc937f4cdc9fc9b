import { request } from "node:http";
import { onTestFinished } from "vitest";
import { until } from "./world.js";

/** Starts a command that serves the board, and talks to it over HTTP. */
export async function startBoard(w, args = ["board", "--port", "0", "--no-open"], options = {}) {
  const running = w.keiyaku(args, options);
  onTestFinished(async () => {
    running.child.kill("SIGINT");
    await running;
  });
  let out = "";
  running.child.stdout.on("data", (text) => (out += text));
  const link = new URL(await until(() => /^http:\S+(?=\n)/m.exec(out)?.[0], 10_000));
  const authorization = `Bearer ${link.searchParams.get("token")}`;
  const open = (path, { body, ...more } = {}) =>
    new Promise((resolve, reject) =>
      request(new URL(path, link), { agent: false, headers: { authorization }, ...more }, resolve)
        .on("error", reject)
        .end(body),
    );
  const send = async (path, more) => {
    const response = await open(path, more);
    const text = Buffer.concat(await response.toArray()).toString();
    const json = response.headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json };
  };
  const post = (verb, input = {}) => send(`/api/${verb}`, { method: "POST", body: JSON.stringify(input) });
  /** Resolves to a list that grows by each topic announced. */
  const listen = async () => {
    const topics = [];
    const response = await open("/api/events");
    response.setEncoding("utf8").on("error", () => {});
    response.on("data", (text) => {
      for (const [, data] of text.matchAll(/^event: change\ndata: (.*)$/gm)) topics.push(...JSON.parse(data).topics);
    });
    return topics;
  };
  return { running, link, authorization, send, post, listen };
}
