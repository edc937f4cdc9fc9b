/** Who makes attempt number `attempt` of `attempts`. Workers take turns in order, and earlier ones get the spare turns. */
export function workerFor(workers: string[], attempt: number, attempts: number): string {
  const reached = Math.min(workers.length, attempts);
  const turn = Math.floor(((attempt - 1) * reached) / attempts);
  return workers[Math.min(turn, reached - 1)] as string;
}
