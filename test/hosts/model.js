import { once } from "node:events";
import { createServer, STATUS_CODES } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { protocols } from "./protocols.js";

/** The tokens of a reply that states none. */
const USAGE = { input: 100, output: 10 };

/** Each agent's shell tool, by name, with the input that runs a command. */
const SHELLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: "Run a command" }),
  exec_command: (cmd) => ({ cmd, login: false, yield_time_ms: 30_000 }),
  run_shell_command: (command) => ({ command }),
};

/**
 * A scripted model on loopback, for one test. `model.script`, which may be async and may be replaced, gets
 *
 *     { text, tools, results, messages, hasShell, body, headers, path }
 *
 * where `text` is everything said so far, `results` holds the tool results, and a message is `{ role, text }`.
 * It returns a string, `{ text }`, `{ shell }`, `{ tool, input }`, `{ status, headers }` or `{ hang: true }`;
 * a reply may add `usage: { input, output }`. `model.requests` and `model.usage` record what was served.
 * Side requests (for a title, say) offer no tools. They go to `model.aside` and are not recorded.
 */
export async function startModel(script) {
  const model = { url: "", script, aside: () => "Aside", requests: [], usage: { input: 0, output: 0 } };
  const failures = [];
  let serial = 0;

  async function serve(incoming, response) {
    const path = new URL(incoming.url, model.url).pathname;
    const protocol = protocols.find((each) => each.path.test(path));
    if (!protocol || incoming.method !== "POST") return sendJson(response, 404, {});
    // An agent that is killed in the middle of a request leaves half a body.
    const body = await json(incoming).catch(() => response.destroy() && undefined);
    if (!body) return;
    const request = normalise(protocol.read(body), { body, path, headers: incoming.headers });
    const main = request.tools.length > 0;
    if (main) model.requests.push(request);
    const scripted = await (main ? model.script : model.aside)(request);
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.hang) return;
    if (reply.status) {
      const error = protocol.error(reply.status, reply.message ?? STATUS_CODES[reply.status]);
      return sendJson(response, reply.status, error, reply.headers);
    }
    const usage = reply.usage ?? USAGE;
    if (main) for (const side of ["input", "output"]) model.usage[side] += usage[side];
    const events = protocol.stream({
      id: `r${++serial}`,
      model: body.model,
      text: reply.text,
      call: toolCall(reply, request),
      usage,
    });
    if (path.endsWith(":generateContent")) return sendJson(response, 200, events[0]);
    response.writeHead(200, { "content-type": "text/event-stream" }).end(events.map(frame).join(""));
  }

  const server = createServer((incoming, response) =>
    serve(incoming, response).catch((error) => {
      failures.push(error);
      sendJson(response, 400, { error: { message: String(error) } });
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.close().closeAllConnections();
    if (failures.length > 0) throw failures[0];
  });
  return model;
}

/** A script that gives these replies in order, and then repeats the last. A reply may be a function of the request. */
export function inOrder(...replies) {
  return (request) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

function normalise({ tools, messages }, raw) {
  return {
    ...raw,
    tools,
    messages,
    text: messages.map(({ text }) => text).join("\n"),
    results: messages.filter(({ role }) => role === "tool").map(({ text }) => text),
    hasShell: tools.some((tool) => tool in SHELLS),
  };
}

function toolCall({ shell, tool, input = {}, namespace }, { tools }) {
  if (shell === undefined) return tool && { name: tool, input, namespace };
  const name = tools.find((each) => each in SHELLS);
  if (!name) throw new Error(`No shell tool is offered, only: ${tools.join(", ")}`);
  return { name, input: SHELLS[name](shell) };
}

function frame(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}

function sendJson(response, status, value, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}
