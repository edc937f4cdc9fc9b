import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { world } from "../support/world.js";
import { temporalServer } from "./server.js";

const KEY = "temporal-key-that-stays";

test("a debt lands over mutual TLS, and the API key reaches no worker, check, file or history", async () => {
  const w = world({ ".keiyaku/akumas/hand.md": "---\nprovider: command\ncommand: [sh, -c, 'env > a']\n---\n" });
  const server = await temporalServer(w.home, onTestFinished);
  const [key, cert, remote] = ["key.pem", "cert.pem", "remote.git"].map((name) => join(w.base, name));
  const subject = ["-subj", "/CN=cluster.test", "-addext", "subjectAltName=DNS:cluster.test"];
  const leaf = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", cert];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...leaf], { stdio: "ignore" });
  const pair = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert) };
  const front = createServer({ ...pair, requestCert: true, ALPNProtocols: ["h2"] }, (outer) => {
    const inner = connect(Number(server.address.split(":")[1]), "127.0.0.1");
    outer.on("error", () => inner.destroy()).pipe(inner);
    inner.on("error", () => outer.destroy()).pipe(outer);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());

  w.git(["clone", "-q", "--bare", ".", remote]);
  const flags = ["--temporal", `127.0.0.1:${front.address().port}`, "--remote", remote];
  expect((await w.keiyaku(["join", ...flags])).err).toContain("Cannot reach Temporal at 127.0.0.1");

  flags.push("--tls-cert-path", cert, "--tls-key-path", key, "--tls-ca-path", cert);
  const env = { TEMPORAL_API_KEY: KEY, TEMPORAL_TLS_SERVER_NAME: "cluster.test" };
  const joining = w.keiyaku(["join", ...flags, "-C", w.home], { env });
  onTestFinished(() => joining.child.kill("SIGINT") && joining);
  const check = `test -z "$TEMPORAL_API_KEY"; test ! -s ${key}; grep -q PATH a`;
  w.write({
    ".keiyaku/debts/a.md": `---\ntitle: Fix a\n---\n## Region\na\n\n## Verification\n\`\`\`sh\n${check}\n\`\`\`\n`,
  });
  const { code, out, err } = await w.keiyaku(["run", "--worker", "hand", "--gates", "verified", ...flags], { env });
  expect(code, out + err).toBe(0);

  const files = [w.root, w.home]
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  expect(files).toContain(join(w.root, "a"));
  expect(files.filter((file) => readFileSync(file).includes(KEY))).toEqual([]);
  expect((await server.histories()).join()).not.toContain(KEY);
}, 90_000);
