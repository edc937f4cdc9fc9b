export type Env = Record<string, string | undefined>;

/** Something worth showing while an operation runs. Further fields are for programs. */
export interface Progress {
  event: string;
  message: string;
  [field: string]: unknown;
}

/** Where, as whom and for how long an operation runs. Nothing below the surfaces reads `process.env` or the cwd. */
export interface Context {
  cwd: string;
  env: Env;
  signal: AbortSignal;
  progress(progress: Progress): void;
}
