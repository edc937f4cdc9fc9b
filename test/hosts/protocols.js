// The four wire protocols. `read` normalises a request body; `stream` turns `{ text }` or `{ call }` into events.

const list = (value) => (Array.isArray(value) ? value : value == null ? [] : [value]);
const textOf = (content) =>
  list(content)
    .map((part) => (typeof part === "string" ? part : (part.text ?? "")))
    .join("\n");
const said = (role, content) => ({ role, text: textOf(content) });

const anthropic = {
  path: /\/v1\/messages$/,
  read: (body) => ({
    tools: list(body.tools).map((tool) => tool.name),
    messages: [
      said("system", body.system),
      ...body.messages.flatMap(({ role, content }) =>
        list(content).map((part) => (part.type === "tool_result" ? said("tool", part.content) : said(role, part))),
      ),
    ],
  }),
  stream: ({ id, model, text, call, usage }) => [
    {
      type: "message_start",
      message: {
        id,
        type: "message",
        role: "assistant",
        model,
        content: [],
        usage: { input_tokens: usage.input, output_tokens: 1 },
      },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call
        ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
        : { type: "text_delta", text },
    },
    { type: "content_block_stop", index: 0 },
    {
      type: "message_delta",
      delta: { stop_reason: call ? "tool_use" : "end_turn" },
      usage: { output_tokens: usage.output },
    },
    { type: "message_stop" },
  ],
  error: (status, message) => ({
    type: "error",
    error: { type: { 401: "authentication_error", 429: "rate_limit_error" }[status] ?? "api_error", message },
  }),
};

const openAiError = (status, message) => ({
  error: {
    message,
    type: status >= 500 ? "server_error" : "invalid_request_error",
    code: { 401: "invalid_api_key", 429: "rate_limit_exceeded" }[status] ?? null,
  },
});

const responses = {
  path: /\/v1\/responses$/,
  read: (body) => ({
    tools: list(body.tools).flatMap((tool) => (tool.tools ?? [tool]).map((each) => each.name ?? each.type)),
    messages: [
      said("system", body.instructions),
      ...list(body.input).flatMap((item) => {
        if (item.type?.endsWith("_output")) return said("tool", item.output);
        return item.role ? said(item.role, item.content) : [];
      }),
    ],
  }),
  stream({ id, text, call, usage }) {
    const item = call
      ? {
          type: "function_call",
          id: `fc_${id}`,
          call_id: `call_${id}`,
          name: call.name,
          namespace: call.namespace,
          arguments: JSON.stringify(call.input),
        }
      : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
    const counts = { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, usage: counts } },
    ];
  },
  error: openAiError,
};

const chat = {
  path: /\/v1\/chat\/completions$/,
  read: (body) => ({
    tools: list(body.tools).map((tool) => tool.function.name),
    messages: body.messages.map(({ role, content }) => said(role, content)),
  }),
  stream({ id, model, text, call, usage }) {
    const chunk = (rest) => ({ id, object: "chat.completion.chunk", created: 0, model, ...rest });
    const delta = call
      ? {
          tool_calls: [
            {
              index: 0,
              id: `call_${id}`,
              type: "function",
              function: { name: call.name, arguments: JSON.stringify(call.input) },
            },
          ],
        }
      : { content: text };
    return [
      chunk({ choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] }),
      chunk({
        choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }],
        usage: {
          prompt_tokens: usage.input,
          completion_tokens: usage.output,
          total_tokens: usage.input + usage.output,
        },
      }),
      "[DONE]",
    ];
  },
  error: openAiError,
};

const gemini = {
  path: /\/models\/[^/]+:(streamG|g)enerateContent$/,
  read: (body) => ({
    tools: list(body.tools).flatMap((tool) => list(tool.functionDeclarations).map(({ name }) => name)),
    messages: [
      said("system", body.systemInstruction?.parts),
      ...body.contents.flatMap(({ role, parts }) =>
        parts.map((part) => {
          const response = part.functionResponse?.response;
          if (response) return said("tool", response.output ?? JSON.stringify(response));
          return said(role === "model" ? "assistant" : role, part);
        }),
      ),
    ],
  }),
  stream: ({ text, call, usage }) => [
    {
      candidates: [
        {
          index: 0,
          content: {
            role: "model",
            parts: [call ? { functionCall: { name: call.name, args: call.input } } : { text }],
          },
          finishReason: "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: usage.input,
        candidatesTokenCount: usage.output,
        totalTokenCount: usage.input + usage.output,
      },
    },
  ],
  error: (code, message) => ({
    error: { code, message, status: { 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" }[code] ?? "INTERNAL" },
  }),
};

export const protocols = [anthropic, responses, chat, gemini];
