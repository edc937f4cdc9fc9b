// How to give each tool the same work. Task n is done if n % 5 is 0, and needs task n - 1 unless n % 3 is 0.
import { join } from "node:path";
import { bind } from "./contract.js";
import { ledgerScenario, name } from "./ledger.js";

export const TASKS = 1000;

const AT = "2026-01-01T00:00:00.000Z";
const LEVELS = ["high", "high", "medium", "low"];
const tasks = Array.from({ length: TASKS }, (_, n) => ({
  n,
  title: `Repair part ${n}`,
  done: n % 5 === 0,
  needs: n % 3 ? [n - 1] : [],
}));

export const OURS = {
  title: "Keiyaku",
  fill: (stage) => ledgerScenario(TASKS)(stage),
  list: ["debt", "ls", "--limit", `${TASKS}`],
  next: ["debt", "next"],
  show: ["debt", "show", `debt/${name(1)}`],
  add: (title) => ["debt", "add", title, "--body", "It is broken."],
  bind,
  verify: "verify",
};

export const PEERS = {
  backlog: {
    title: "Backlog.md",
    fill({ root, write }, run) {
      run(["init", "Sample", "--defaults", "--integration-mode", "none", "--include-remote", "false"]);
      for (const { n, title, done, needs } of tasks) {
        const front = [
          `id: TASK-${n + 1}\ntitle: ${title}\nstatus: ${done ? "Done" : "To Do"}\ncreated_date: '2026-01-01 00:00'`,
          `dependencies: [${needs.map((need) => `TASK-${need + 1}`)}]\npriority: ${LEVELS[n % 4]}`,
        ];
        const file = join(root, `backlog/tasks/task-${n + 1} - ${title.replaceAll(" ", "-")}.md`);
        write(file, `---\n${front.join("\n")}\n---\n\n## Description\n\nIt is broken.\n`);
      }
    },
    list: ["task", "list", "--status", "To Do", "--plain"],
    next: ["task", "list", "--ready", "--sort", "priority", "--limit", "1", "--plain"],
    show: ["task", "view", "2", "--plain"],
    add: (title) => ["task", "create", title, "--description", "It is broken.", "--plain"],
  },
  taskmaster: {
    title: "Task Master",
    env: { TASKMASTER_SKIP_AUTO_UPDATE: "1" },
    fill({ root, write }) {
      const rows = tasks.map(({ n, title, done, needs }) => ({
        id: n + 1,
        title,
        description: "It is broken.",
        status: done ? "done" : "pending",
        priority: LEVELS[n % 4],
        dependencies: needs.map((need) => need + 1),
        subtasks: [],
      }));
      write(join(root, ".taskmaster/config.json"), JSON.stringify({ global: { anonymousTelemetry: false } }));
      write(join(root, ".taskmaster/tasks/tasks.json"), JSON.stringify({ master: { tasks: rows, metadata: {} } }));
    },
    list: ["list", "--status", "pending", "--compact"],
    next: ["next"],
    show: ["show", "2"],
    // With both fields given, it calls no model.
    add: (title) => ["add-task", "--title", title, "--description", "It is broken."],
  },
  upstream: {
    title: "Upstream Keiyaku",
    fill({ root, write }) {
      for (const { n, title, done, needs } of tasks) {
        const front = [
          `id: task/repair-part-${n}\ntitle: ${title}\nstate: ${done ? "done" : "open"}\npriority: ${n % 4}`,
          `needs: [${needs.map((need) => `task/repair-part-${need}`)}]\nparent: null\nsupersedes: []\nrelates: []`,
          `note: ""\ncreatedAt: ${AT}\nupdatedAt: ${AT}`,
        ];
        write(join(root, `.keiyaku/tasks/repair-part-${n}.md`), `---\n${front.join("\n")}\n---\nIt is broken.\n`);
      }
    },
    list: ["task", "ls", "--limit", `${TASKS}`],
    next: ["task", "ready", "--limit", "1"],
    show: ["task", "show", "task/repair-part-1"],
    add: (title) => ["task", "add", title, "--body", "It is broken."],
    bind(run, number, stage) {
      const path = `src/new/feature${number}.js`;
      const input = [
        `# Add feature ${number} to the sample`,
        "## Context\nIt is missing.\n\n## Objective\nThe feature exists.\n\n## Design\nOne file.",
        `## Region\n\`\`\`\n${path}\n\`\`\`\n\n## Criteria\n### It exists\nThe file is there.`,
        `## Verification\n\`\`\`bash\ntest -f ${path}\n\`\`\`\n`,
      ].join("\n\n");
      const worktrees = () => stage.git(["worktree", "list", "--porcelain"]).match(/(?<=^worktree ).*/gm);
      const before = worktrees();
      const [id] = /kei\/[\w-]+/.exec(run(["bind", "--target", "main", "-"], { input }));
      return { id, worktree: worktrees().find((one) => !before.includes(one)), work: { [path]: "export {};\n" } };
    },
    verify: "audit",
  },
};
