import { join } from "node:path";
import { world } from "../support/world.js";
import { PROGRAMS } from "./install.js";
import { startModel } from "./model.js";

/**
 * What points each agent at the scripted model: `home` files, `env` and the `worker`'s front matter. `write` is a
 * reply that uses the agent's own tool for files. With `retries: false` the agent gives up at a model's first error.
 */
export const hosts = {
  claude: {
    worker: { provider: "claude" },
    env: (url, { retries }) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "test",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ...(!retries && { CLAUDE_CODE_MAX_RETRIES: "0" }),
    }),
    home: () => ({}),
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  },
  codex: {
    // A real model's name would be offered other tools.
    worker: { provider: "codex", model: "mock-1" },
    env: () => ({ MOCK_KEY: "test" }),
    home: (url, { retries }) => ({
      ".codex/config.toml": `model = "mock-1"
model_provider = "mock"
[analytics]
enabled = false
[features]
plugins = false
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
${retries ? "" : "request_max_retries = 0\nstream_max_retries = 0\n"}`,
    }),
    write: (path, content) => ({
      shell: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, "+")}\n*** End Patch\nEND`,
    }),
  },
  gemini: {
    // Without a model, a router asks the server which to use.
    worker: { provider: "gemini", model: "mock-1" },
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "test" }),
    home: (_url, { retries }) => ({
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        model: { disableLoopDetection: true },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, ...(!retries && { maxAttempts: 1 }) },
      },
    }),
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
  },
  opencode: {
    worker: { provider: "opencode", model: "mock/mock-1" },
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" }),
    home(url) {
      const options = { baseURL: `${url}/v1`, apiKey: "test" };
      const dependencies = { "@opencode-ai/plugin": "*" };
      return {
        ".config/opencode/opencode.json": {
          model: "mock/mock-1",
          enabled_providers: ["mock"],
          provider: { mock: { npm: "@ai-sdk/openai-compatible", options, models: { "mock-1": {} } } },
        },
        // These say that its plugin library is installed, which it would otherwise fetch.
        ".config/opencode/node_modules/.keep": "",
        ".config/opencode/package.json": { dependencies },
        ".config/opencode/package-lock.json": { packages: { "": { dependencies } } },
      };
    },
    write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  },
  pi: {
    worker: { provider: "pi", model: "mock/mock-1" },
    env: () => ({ PI_OFFLINE: "1" }),
    home: (url, { retries }) => ({
      ".pi/agent/models.json": {
        providers: {
          mock: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: "test",
            models: [{ id: "mock-1", reasoning: true }],
          },
        },
      },
      ".pi/agent/settings.json": { defaultProvider: "mock", defaultModel: "mock-1", retry: { enabled: retries } },
    }),
    write: (path, content) => ({ tool: "write", input: { path, content } }),
  },
};

/**
 * A `world` with the real agent `name` on its PATH, talking to `model`, which follows `script`. The project has a
 * worker of the same name; `worker` adds to its front matter and `systemPrompt` is its body.
 */
export async function hostWorld(
  name,
  script,
  { files = { "README.md": "# Sample\n" }, worker, systemPrompt = "", retries = true } = {},
) {
  const host = hosts[name];
  const model = await startModel(script);
  const front = Object.entries({ ...host.worker, ...worker }).map(
    ([key, value]) => `${key}: ${JSON.stringify(value)}\n`,
  );
  const w = world({ ...files, [`.keiyaku/akumas/${name}.md`]: `---\n${front.join("")}---\n${systemPrompt}` });
  Object.assign(w.env, host.env(model.url, { retries }));
  w.write(host.home(model.url, { retries }), w.home);
  // Some agents need a newer Node than Keiyaku does.
  w.write({ [name]: `#!/bin/sh\nPATH="${PROGRAMS}:$PATH" exec "${join(PROGRAMS, name)}" "$@"\n` }, w.bin);
  return { ...w, host, model };
}
