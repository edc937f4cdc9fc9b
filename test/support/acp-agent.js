// A small ACP agent. Its arguments name its traits, and the last word of a prompt says what to do.
import { createInterface } from "node:readline";

const has = (trait) => process.argv.includes(trait);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "s1", update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const spend = (amount) =>
  update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount, currency: "USD" } });
const select = (id, category, values) => {
  const options = values.map((value) => ({ value, name: value }));
  return { id, name: id, type: "select", category, currentValue: values[0], options };
};

const configOptions = [select("m", "model", ["small", "large"]), select("e", "thought_level", ["low", "high"])];
const chosen = {};
const waiting = new Map();
const awaited = (key) => new Promise((resolve) => waiting.set(key, resolve));
let loaded = false;

async function ask(kind) {
  const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
  const params = { sessionId: "s1", toolCall: { toolCallId: kind, kind }, options };
  send({ id: kind, method: "session/request_permission", params });
  return `${kind}:${(await awaited(kind)).outcome.optionId}`;
}

const methods = {
  initialize: () => ({
    protocolVersion: has("future") ? 99 : 1,
    agentCapabilities: { loadSession: !has("forgetful") },
  }),
  "session/new": () => ({ sessionId: "s1", configOptions }),
  "session/load"() {
    loaded = true;
    say("An old answer.");
    spend(0.5);
    return { configOptions };
  },
  "session/set_config_option"({ configId, value }) {
    chosen[configId] = value;
    return { configOptions };
  },
  async "session/prompt"({ prompt: [{ text }] }) {
    const word = text.trim().split(/\s/).at(-1);
    if (Number(word)) throw { code: Number(word), message: "No luck" };
    if (word === "refusal") return { stopReason: word };
    if (word === "die") {
      say("Half");
      process.stderr.write("out of memory");
      process.exit(3);
    }
    if (word === "hang") {
      say("So far");
      await awaited("session/cancel");
      return { stopReason: "cancelled" };
    }
    if (word === "ask") say([await ask("read"), await ask("edit")].join(" "));
    else {
      if (!loaded) {
        say("Let me look.");
        update({ sessionUpdate: "tool_call", toolCallId: "t", kind: "read", title: "a.txt", status: "in_progress" });
        update({ sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" });
      }
      for (const piece of JSON.stringify({ text, loaded, ...chosen }).split(/(?=,)/)) say(piece);
    }
    spend(loaded ? 0.75 : 0.5);
    return {
      stopReason: "end_turn",
      usage: { inputTokens: 10, cachedReadTokens: 5, outputTokens: 2, totalTokens: 17 },
    };
  },
};

console.log("Welcome to an agent with a banner");
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!methods[method]) return waiting.get(method ?? id)?.(result);
  try {
    send({ id, result: await methods[method](params) });
  } catch (error) {
    send({ id, error });
  }
});
