// The parts of Pi's interface for extensions that Keiyaku uses.

export interface Component {
  render(width: number): string[];
  handleInput(data: string): void;
  invalidate(): void;
  dispose(): void;
}

export type Screen = (
  tui: { requestRender(): void; terminal: { rows: number } },
  theme: { fg(colour: "accent" | "border" | "dim", text: string): string },
  keys: { matches(data: string, action: string): boolean },
  done: () => void,
) => Component;

export interface PiContext {
  cwd: string;
  mode: string;
  sessionManager: { getSessionId(): string };
  hasPendingMessages(): boolean;
  ui: {
    notify(message: string, level: "info" | "error"): void;
    custom(screen: Screen, options: { overlay: true; overlayOptions: object }): Promise<void>;
  };
}

export interface ToolResult {
  content: { type: "text"; text: string }[];
  details: unknown;
}

export interface Tool {
  name: string;
  label: string;
  description: string;
  parameters: object;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean };
  execute(
    id: string,
    input: object,
    signal: AbortSignal | undefined,
    update: ((partial: ToolResult) => void) | undefined,
    context: PiContext,
  ): Promise<ToolResult>;
}

interface Events {
  input: { text: string; source: string };
  agent_before_settle: {
    outcome: "completed" | "aborted" | "error";
    entries: object[];
    context: { contextMessages: { role: string; content: { type: string; text?: string }[] }[] };
  };
  agent_settled: { aborted: boolean };
}

export interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: PiContext) => Promise<unknown>,
  ): void;
  registerTool(tool: Tool): void;
  registerMcpServer(name: string, server: object): void;
  registerCommand(
    name: string,
    command: { description: string; handler(words: string, context: PiContext): Promise<void> },
  ): void;
}

/** From `@earendil-works/pi-tui`, which only a file that Pi itself loads can import. */
export interface Widths {
  visibleWidth(text: string): number;
  wrapTextWithAnsi(text: string, width: number): string[];
}
