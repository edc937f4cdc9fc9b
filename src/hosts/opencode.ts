// The OpenCode plugin. The types are the parts of OpenCode's interface that it uses.
import { asRefusal } from "../core/refusal.ts";
import { askHook, onlyLooks, type Stop, textOf } from "./ask-hook.ts";

interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
}

/** The user's choices, which OpenCode would reset for a prompt that does not repeat them. */
interface Choices {
  agent?: string | undefined;
  model?: object | undefined;
  variant?: string | undefined;
}

interface Message {
  info: { id: string; role: string; finish?: string; time: { completed?: number }; error?: { name: string } };
  parts: Part[];
}

interface Client {
  session: {
    messages(request: object): Promise<{ data?: Message[] }>;
    promptAsync(request: {
      path: { id: string };
      body: Choices & { parts: Part[] };
      throwOnError: true;
    }): Promise<unknown>;
  };
  tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> };
}

interface Config {
  mcp?: object;
  command?: object;
  skills?: { paths?: string[] };
  instructions?: string[];
}

/** What the installer wrote: entries of the configuration, and the paths of the skills and the rules. */
type Additions = Pick<Config, "mcp" | "command"> & { skills: string; rules: string };

interface Hooks {
  config(config: Config): Promise<void>;
  "shell.env"(input: { sessionID?: string }, output: { env: Record<string, string> }): Promise<void>;
  "command.execute.before"(
    input: { command: string; sessionID: string; arguments: string },
    output: { parts: Part[] },
  ): Promise<void>;
  "chat.message"(input: Choices & { sessionID: string }, output: { parts: Part[] }): Promise<void>;
  event(input: {
    event: { type: string; properties: { sessionID?: string; error?: { name: string } } };
  }): Promise<void>;
}

/** The turn that a conversation is in. */
interface Turn {
  choices: Choices;
  aborted?: boolean;
  /** The last reply that the loop heard, since OpenCode may report one stop twice. */
  heard?: string | undefined;
}

const ABORTED = "MessageAbortedError";

/** Not a failure, which would use up every iteration and is reported before it is stored, nor a refused tool call. */
function isAnswer({ info }: Message): boolean {
  return info.role === "assistant" && Boolean(info.time.completed) && !info.error && info.finish !== "tool-calls";
}

export function plugin(
  node: string,
  additions: Additions,
  { client, directory }: { client: Client; directory: string },
): Hooks {
  const turns = new Map<string, Turn>();
  /** Conversations whose next message is not the user moving on. */
  const expected = new Set<string>();

  async function say(message: string): Promise<void> {
    await client.tui.showToast({ body: { message: `Kkachi: ${message}`, variant: "info" } });
  }

  function report(error: unknown): Promise<void> {
    return say(asRefusal(error).message);
  }

  async function ask(id: string, more: Partial<Stop>): Promise<string | undefined> {
    const { prompt, message } = await askHook(node, "opencode", { session_id: id, cwd: directory, ...more });
    if (message) await say(message);
    return prompt;
  }

  async function interrupt(id: string): Promise<void> {
    await ask(id, { interrupted: true });
  }

  async function goOn(id: string, turn: Turn): Promise<void> {
    const last = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1);
    if (turn.aborted || last?.info.error?.name === ABORTED) return interrupt(id);
    if (!last || !isAnswer(last) || turn.heard === last.info.id) return;
    turn.heard = last.info.id;
    const text = await ask(id, { last_assistant_message: textOf(last.parts) });
    if (text === undefined || turns.get(id) !== turn) return;
    expected.add(id);
    const body = { ...turn.choices, parts: [{ type: "text", text }] };
    await client.session.promptAsync({ path: { id }, body, throwOnError: true });
  }

  return {
    async config(config): Promise<void> {
      config.mcp = { ...additions.mcp, ...config.mcp };
      config.command = { ...additions.command, ...config.command };
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), additions.skills] };
      config.instructions = [...(config.instructions ?? []), additions.rules];
    },
    async "shell.env"({ sessionID }, { env }): Promise<void> {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    async "command.execute.before"({ command, sessionID, arguments: words }, { parts }): Promise<void> {
      if (command === "kkachi-loop" && parts[0]) parts[0].text += `\n\n${words}`;
      if (onlyLooks(command)) expected.add(sessionID);
    },
    async "chat.message"({ sessionID, agent, model, variant }, { parts }): Promise<void> {
      turns.set(sessionID, { choices: { agent, model, variant }, heard: turns.get(sessionID)?.heard });
      if (expected.delete(sessionID) || parts.every(({ synthetic }) => synthetic)) return;
      await interrupt(sessionID).catch(report);
    },
    async event({ event: { type, properties } }): Promise<void> {
      const { sessionID = "", error } = properties;
      const turn = turns.get(sessionID);
      if (!turn) return;
      if (type === "session.deleted") turns.delete(sessionID);
      if (type === "session.error" && error?.name === ABORTED) turn.aborted = true;
      if (type === "session.idle") await goOn(sessionID, turn).catch(report);
    },
  };
}
