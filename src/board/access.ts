import { randomBytes, timingSafeEqual } from "node:crypto";

const secret = (): string => randomBytes(24).toString("hex");

function matches(given: string | undefined, wanted: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(wanted)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** Who may talk to one board. */
export class Access {
  readonly #token = secret();
  readonly #origin: string;
  readonly #hosts: string[];
  #ticket: string | undefined;

  constructor(port: number) {
    this.#origin = `http://127.0.0.1:${port}`;
    this.#hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  }

  get link(): string {
    return `${this.#origin}/?token=${this.#token}`;
  }

  /** Another Host is a rebound DNS name, and another Origin is another site's script. */
  isOwn(host = "", origin?: string): boolean {
    return this.#hosts.includes(host.toLowerCase()) && (origin === undefined || origin === `http://${host}`);
  }

  admits(authorization: string | undefined): boolean {
    return matches(authorization, `Bearer ${this.#token}`);
  }

  /** A link that works once. Other users can read a browser's command line, so the token must not stand in it. */
  ticketLink(): string {
    this.#ticket = secret();
    return `${this.#origin}/open?ticket=${this.#ticket}`;
  }

  redeem(ticket: string | undefined): boolean {
    if (!this.#ticket || !matches(ticket, this.#ticket)) return false;
    this.#ticket = undefined;
    return true;
  }
}
