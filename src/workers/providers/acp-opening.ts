import {
  type ClientContext,
  type LoadSessionResponse,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type SessionConfigOption,
  type SetSessionConfigOptionResponse,
} from "@agentclientprotocol/sdk";
import type { Setting } from "../provider.ts";

/** What to select in a session. */
export type Choices = Partial<Record<keyof typeof CATEGORIES, string | undefined>>;

/** In this order, because the efforts on offer depend on the model. */
const CATEGORIES = { mode: "mode", model: "model", effort: "thought_level" } as const;

const MOST_LISTED = 20;

/** The agent cannot work as the worker's definition asks. */
export class Unfit extends Error {}

/** Greets the agent, starts or reopens a session and makes the choices. Returns the session's id. */
export async function openSession(agent: ClientContext, setting: Setting, choices: Choices): Promise<string> {
  const { cwd, resume, emit } = setting;
  const hello = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "keiyaku", version: VERSION },
  });
  if (hello.protocolVersion !== PROTOCOL_VERSION)
    throw new Unfit(`The agent speaks version ${hello.protocolVersion} of ACP, and Keiyaku ${PROTOCOL_VERSION}.`);
  const { loadSession, sessionCapabilities } = hello.agentCapabilities ?? {};
  const place = { cwd, mcpServers: [] };
  const reopen = sessionCapabilities?.resume ? "session/resume" : "session/load";
  const opened = resume
    ? { ...(await agent.request<LoadSessionResponse>(reopen, { ...place, sessionId: resume })), sessionId: resume }
    : await agent.request<NewSessionResponse>("session/new", place);
  const { sessionId } = opened;

  let options = opened.configOptions ?? [];
  for (const [name, category] of Object.entries(CATEGORIES)) {
    const value = choices[name as keyof Choices];
    if (!value) continue;
    const option = options.find((option) => option.category === category);
    if (!option) throw new Unfit(`The agent offers no choice of ${name}, so it cannot use ${value}.`);
    const offered = valuesOf(option);
    if (!offered.includes(value)) {
      const known = [...offered.slice(0, MOST_LISTED), ...(offered.length > MOST_LISTED ? ["…"] : [])];
      throw new Unfit(`The agent has no ${name} ${value}. It offers: ${known.join(", ")}`);
    }
    const set = await agent.request<SetSessionConfigOptionResponse>("session/set_config_option", {
      sessionId,
      configId: option.id,
      value,
    });
    options = set.configOptions;
  }
  if (loadSession || sessionCapabilities?.resume) emit({ type: "session", session: sessionId });
  return sessionId;
}

function valuesOf(option: SessionConfigOption): string[] {
  if (option.type !== "select") return [];
  return option.options.flatMap((entry) => ("options" in entry ? entry.options : [entry])).map(({ value }) => value);
}
