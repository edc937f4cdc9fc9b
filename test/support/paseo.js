import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

const MODELS = [{ id: "small", isDefault: true, thinkingOptions: [{ id: "low" }, { id: "high" }] }, { id: "plain" }];

/** A fake Paseo daemon on a free loopback port. `play` acts out each turn. A `modern` one names its turns. */
export async function fakePaseo({ password, modern = false, play = (turn) => turn.finish("Done.") } = {}) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, path: "/ws" });
  await once(server, "listening");
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const daemon = { url: `ws://127.0.0.1:${server.address().port}/ws`, heard: [], epoch: "e1", seq: 0, turns: 0 };
  daemon.of = (type) => daemon.heard.filter((message) => message.type === `${type}_request`);

  server.on("connection", (socket) => {
    let subscribed = !modern;
    const send = (type, payload) => socket.send(JSON.stringify({ type: "session", message: { type, payload } }));
    const push = (event) => {
      const stamp = event.item && { seq: ++daemon.seq, epoch: daemon.epoch };
      const turnId = modern ? `t${daemon.turns}` : undefined;
      if (subscribed) send("agent_stream", { agentId: "a1", event: { turnId, ...event }, ...stamp });
    };
    const item = (item) => push({ type: "timeline", item });
    const finish = (text) => {
      item({ type: "assistant_message", text });
      push({ type: "turn_completed" });
    };
    socket.on("message", (data) => {
      const frame = JSON.parse(data);
      if (frame.type === "hello") {
        const given = modern ? frame.auth?.password : socket.protocol.replace("paseo.bearer.", "");
        if (password && given !== password) return socket.close(4401);
        return send("status", { status: "server_info", features: { selectiveAgentTimeline: modern } });
      }
      const { message } = frame;
      daemon.heard.push(message);
      const reply = (payload) => send("response", { requestId: message.requestId, ...payload });
      switch (message.type) {
        case "list_provider_models_request":
          return reply({ models: MODELS });
        case "create_agent_request":
          return reply({ status: "agent_created", agentId: "a1" });
        case "agent.timeline.set_subscription.request":
          subscribed = true;
          return reply({});
        case "wait_for_finish_request":
          return reply({
            status: daemon.busy ? "timeout" : "idle",
            lastMessage: "An earlier answer.",
            final: { lastUsage: { inputTokens: 10, outputTokens: 3, totalCostUsd: daemon.turns } },
          });
        case "cancel_agent_request":
          if (daemon.dropOnCancel) return socket.terminate();
          push({ type: "turn_canceled" });
          return reply({});
        case "send_agent_message_request":
          if (!message.activeTurnBehavior) {
            daemon.turns++;
            push({ type: "turn_started" });
          }
          item({ type: "user_message", text: message.text, clientMessageId: modern ? message.messageId : undefined });
          reply({ accepted: true });
          return play({ text: message.text, push, item, finish, socket });
        default:
          return reply({ accepted: true });
      }
    });
  });
  return daemon;
}
