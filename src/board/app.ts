import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono, type Context as Request } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Context } from "../core/context.ts";
import { asRefusal, Refusal, usage } from "../core/refusal.ts";
import { hostOperations } from "../operations/hosts/table.ts";
import { invoke } from "../operations/operation.ts";
import { MEBIBYTE, tooLarge } from "../system/files.ts";
import { keiyaku, loadVerb } from "../text/programs.ts";
import type { Access } from "./access.ts";
import type { Changes } from "./changes.ts";

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    ...["script", "style", "connect"].map((kind) => `${kind}-src 'self'`),
    "img-src 'self' data:",
    ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
  ].join("; "),
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

const FILES = [
  ["/", "index.html", "text/html"],
  ["/app.js", "app.js", "text/javascript"],
  ["/app.css", "app.css", "text/css"],
] as const;

/** Verbs that are about the machine and not this project. */
const WITHHELD = new Set(["demo", ...Object.keys(hostOperations)]);

const STATUS = { usage: 400, refused: 409, fault: 500 } as const;
const BODY_LIMIT = 4 * MEBIBYTE;
const HEARTBEAT_MS = 15_000;

function refuse(request: Request, refusal: Refusal, status: ContentfulStatusCode = STATUS[refusal.kind]): Response {
  return request.json({ error: refusal.toJSON() }, status);
}

/** The board's routes: the page, the operations and the stream of changes. */
export function boardApp(context: Context, access: Access, changes: Changes): Hono {
  const app = new Hono();
  const stranger = new Refusal("unauthorized", "Open the link that keiyaku board printed.");
  app.onError((error, request) => refuse(request, asRefusal(error)));
  app.notFound((request) => refuse(request, new Refusal("not-found", "The board has no such address."), 404));

  app.use(async (request, next) => {
    for (const [name, value] of Object.entries(HEADERS)) request.header(name, value);
    if (access.isOwn(request.req.header("host"), request.req.header("origin"))) return next();
    return refuse(request, new Refusal("forbidden", "The board answers only its own page."), 403);
  });
  for (const [path, file, type] of FILES) {
    app.get(path, async (request) => {
      const text = await readFile(join(__dirname, "board", file), "utf8");
      return request.body(text, 200, { "Content-Type": `${type}; charset=utf-8` });
    });
  }
  app.get("/open", (request) =>
    access.redeem(request.req.query("ticket")) ? request.redirect(access.link) : refuse(request, stranger, 401),
  );

  app.use("/api/*", async (request, next) =>
    access.admits(request.req.header("authorization")) ? next() : refuse(request, stranger, 401),
  );
  app.get("/api/events", (request) => events(request, changes));
  const onError = (request: Request): Response => {
    // The rest of the body is unread, so the connection cannot carry another request.
    request.header("Connection", "close");
    return refuse(request, tooLarge("The request", BODY_LIMIT), 413);
  };
  app.post("/api/:name{.+}", bodyLimit({ maxSize: BODY_LIMIT, onError }), async (request) => {
    const name = request.req.param("name").replace("/", " ");
    const verb = WITHHELD.has(name) ? undefined : await loadVerb(keiyaku, name);
    if (!verb) return request.notFound();
    // The signal is the board's: a closed tab must not cut a landing short.
    const input = inputOf(await request.req.text());
    const result = await invoke(name, verb.operation, input, { ...context, progress: () => {} });
    return request.body(JSON.stringify(result ?? null), 200, { "Content-Type": "application/json" });
  });
  return app;
}

function inputOf(body: string): unknown {
  try {
    return JSON.parse(body || "{}");
  } catch (error) {
    throw usage(`The request is not JSON: ${(error as Error).message}`);
  }
}

function events(request: Request, changes: Changes): Response {
  return streamSSE(request, async (stream) => {
    // Hono answers HEAD through this route, and then never reads or closes the stream.
    if (request.req.method === "HEAD") return;
    const stop = changes.listen((topics) => stream.writeSSE({ event: "change", data: JSON.stringify({ topics }) }));
    const beat = (): unknown => stream.write(": heartbeat\n\n");
    const timer = setInterval(beat, HEARTBEAT_MS).unref();
    beat();
    await new Promise<void>((resolve) => stream.onAbort(resolve));
    clearInterval(timer);
    stop();
  });
}
