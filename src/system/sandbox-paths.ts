// The places on a user's machine that every confined program is given or denied.
import { lstatSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Env } from "../core/context.ts";
import { Refusal } from "../core/refusal.ts";
import { namesIn } from "./files.ts";
import { findProgram } from "./programs.ts";
import type { Rule } from "./sandbox-policy.ts";

/** A rule for each of the paths that exists and that this user can reach. */
export function rules(access: Rule["access"], paths: (string | undefined)[]): Rule[] {
  return paths.flatMap((path) => {
    try {
      const found = path && isAbsolute(path) && statSync(path, { throwIfNoEntry: false });
      return found ? [{ path: realpathSync.native(path), access, isFolder: found.isDirectory() }] : [];
    } catch {
      return [];
    }
  });
}

/** Makes a missing folder, or with `content` a missing file, since only what exists can be given a rule. */
export function ensured(path: string, content?: string): string {
  try {
    mkdirSync(content === undefined ? path : dirname(path), { recursive: true, mode: 0o700 });
    if (content !== undefined) writeFileSync(path, content, { flag: "wx" });
  } catch {
    // It is there already, or a confined program could not make it either.
  }
  return path;
}

const UID = process.getuid?.() ?? 0;

/** Holds the sockets of all this user's calls. It ignores TMPDIR, so that every sandbox knows what to keep out. */
export function socketFolder(): string {
  const folder = ensured(`/tmp/keiyaku-${UID}`);
  const found = lstatSync(folder, { throwIfNoEntry: false });
  if (!found || (found.isDirectory() && found.uid === UID)) return folder;
  throw new Refusal("socket-folder", `${folder} is not a folder of yours.`, { hint: "Have its owner remove it." });
}

export function tempRules(env: Env): Rule[] {
  return rules("write", ["/tmp", "/var/tmp", env.TMPDIR]);
}

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Download caches under HOME, by the program that fills them. */
const CACHES: Record<string, string[]> = {
  npm: [".npm"],
  pnpm: [process.platform === "darwin" ? "Library/pnpm/store" : ".local/share/pnpm/store"],
  yarn: [".yarn/berry"],
  bun: [".bun/install/cache"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: ["go/pkg"],
  mvn: [".m2/repository"],
  java: words(".gradle/caches .gradle/wrapper .gradle/daemon .gradle/native .gradle/.tmp"),
  dotnet: [".nuget/packages"],
  bundle: [".bundle/cache"],
};

/** Others keep programs and shell code in the common cache folder, so their entries stay as they are. */
const CACHE_NAMES =
  /^(pip|pip-tools|uv|pypoetry|pdm|yarn|pnpm|node|node-gyp|deno|typescript|go-build|golangci-lint|staticcheck|composer|s?ccache|zig|bazel|coursier|black|pylint|matplotlib|fontconfig|prisma|ms-playwright|puppeteer|cypress)$/i;

export function cacheRules(env: Env, home: string): Rule[] {
  const common = env.XDG_CACHE_HOME || join(home, process.platform === "darwin" ? "Library/Caches" : ".cache");
  const own = Object.entries(CACHES).flatMap(([program, paths]) =>
    findProgram(env, program) ? paths.map((path) => ensured(join(home, path))) : [],
  );
  const named = words("npm_config_cache PIP_CACHE_DIR UV_CACHE_DIR YARN_CACHE_FOLDER GOCACHE GOMODCACHE");
  const others = namesIn(common).filter((name) => !CACHE_NAMES.test(name));
  return [
    ...rules("write", [ensured(common), ...own, ...named.map((name) => env[name])]),
    ...rules(
      "read",
      [...others, "pypoetry/virtualenvs"].map((name) => join(common, name)),
    ),
    // npx runs what it finds here without checking it.
    ...rules(
      "private",
      findProgram(env, "npm") ? [ensured(join(env.npm_config_cache || join(home, ".npm"), "_npx"))] : [],
    ),
  ];
}

/** The user's programs and ours, each with the packages that it loads. */
export function programRules(env: Env): Rule[] {
  const folders = [...(env.PATH ?? "").split(delimiter), dirname(process.execPath), __dirname];
  const installs = folders.map((folder) => folder.replace(/(\/node_modules)\/.*/, "$1"));
  return rules("read", installs);
}

const SECRETS = words(`
  .ssh .gnupg .aws .azure .kube .netrc .git-credentials .pypirc .vault-token .password-store .cargo/credentials.toml
  .gem/credentials .terraform.d/credentials.tfrc.json .docker/config.json .local/share/keyrings .mozilla
  .config/gh .config/glab-cli .config/gcloud .config/op .config/git/credentials .config/google-chrome .config/chromium
  .git-credential-cache .cache/git/credential .1password .paseo
  .docker/run/docker.sock .docker/desktop/docker.sock .colima .lima .orbstack/run`);

const SOCKETS = words(`
  /run/user/${UID} /run/dbus /run/systemd/private /run/systemd/io.systemd.Manager /var/run/docker.sock /run/containerd
  /run/podman/podman.sock /run/libvirt /run/snapd.socket /run/screen /run/WSL /var/lib/incus/unix.socket
  /var/snap/lxd/common/lxd/unix.socket /tmp/.X11-unix`);

/** Keys, and sockets whose servers would run a command outside. A read-only socket can still be connected to. */
export function secretRules(env: Env, home: string): Rule[] {
  const named = words("SSH_AUTH_SOCK GNUPGHOME XDG_RUNTIME_DIR VSCODE_IPC_HOOK_CLI VSCODE_GIT_IPC_HANDLE NVIM");
  return [
    ...rules("hide", [
      ...SECRETS.map((path) => join(home, path)),
      ...SOCKETS,
      env.KEIYAKU_SECRET_FILE,
      env.TEMPORAL_TLS_CLIENT_KEY_PATH,
      ...named.map((name) => env[name]),
      join(env.TMUX_TMPDIR || "/tmp", `tmux-${UID}`),
      env.TMUX?.split(",")[0],
      env.DOCKER_HOST?.replace("unix://", ""),
      /path=([^,;]+)/.exec(env.DBUS_SESSION_BUS_ADDRESS ?? "")?.[1],
    ]),
    ...rules("private", [socketFolder()]),
  ];
}
