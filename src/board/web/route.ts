import { store } from "./store.ts";

const read = (): string[] => location.hash.replace(/^#\/?/, "").split("/").map(decoded);

/** The address after `#/`, split at slashes: `["contract", ID]`. */
export const route = store(read());

addEventListener("hashchange", () => route.set(read()));

export function href(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}

// Unlike decodeURIComponent, this does not throw on a mistyped address.
function decoded(part: string): string {
  return new URLSearchParams(`part=${part}`).get("part") ?? "";
}
