/** Sixteen hex digits that follow the parts and where each one ends. */
export function digest(...parts: string[]): string {
  // Loading node:crypto takes several milliseconds, which most commands need not pay.
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(JSON.stringify(parts))
    .digest("hex")
    .slice(0, 16);
}
