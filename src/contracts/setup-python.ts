import { join } from "node:path";
import { type Project, workDir } from "../store/project.ts";
import { readText, writeAtomic } from "../system/files.ts";

/**
 * Python imports `sitecustomize` after the .pth files of editable installs. Those either extend the search path or
 * add a finder with a table of paths; this points both at our folder. Installed packages stay where they are.
 */
const SITE_CUSTOMIZE = `import os
import sys


def redirect():
    folder, pools, *checkouts = os.environ["KEIYAKU_PYTHON"].split("\\n")

    def inside(path, parent):
        return (path + os.sep).startswith(parent + os.sep)

    def move(value):
        if isinstance(value, list):
            return [move(item) for item in value]
        if not isinstance(value, str) or not os.path.isabs(value):
            return value
        path = os.path.realpath(value)
        parts = path.split(os.sep)
        if inside(path, folder) or "site-packages" in parts or "dist-packages" in parts:
            return value
        for area, depth in (("worktrees", 2), ("scratches", 3)):
            if inside(path, os.path.join(pools, area)):
                return os.path.join(folder, *parts[len(pools.split(os.sep)) + depth :])
        prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
        for checkout in checkouts:
            installed = any(inside(path, at) and at != checkout and inside(at, checkout) for at in prefixes)
            if inside(path, checkout) and not installed:
                return folder + path[len(checkout) :]
        return value

    here = os.path.dirname(__file__)
    sys.path[:] = [move(entry) for entry in sys.path if entry != here]
    for finder in sys.meta_path:
        module = sys.modules.get(getattr(finder, "__module__", ""))
        if module is None or "editable" not in module.__name__:
            continue
        for scope in (vars(module), getattr(finder, "__dict__", {})):
            for name, table in list(scope.items()):
                if isinstance(table, dict) and not name.startswith("__"):
                    table.update({key: move(value) for key, value in table.items()})


if "KEIYAKU_PYTHON" in os.environ:
    redirect()
    ours = sys.modules.pop(__name__)
    try:
        import sitecustomize
    except ImportError:
        sys.modules[__name__] = ours
`;

/** The folder to put first on PYTHONPATH, and the variable that tells it what to redirect. */
export function pythonGuard(project: Project, folder: string, checkouts: string[]): { path: string; value: string } {
  const path = workDir(project, "python");
  const file = join(path, "sitecustomize.py");
  if (readText(file) !== SITE_CUSTOMIZE) writeAtomic(file, SITE_CUSTOMIZE);
  return { path, value: [folder, project.work, ...checkouts].join("\n") };
}
