export const title = "The stop hook, with no loop active";

export function prepare({ root }) {
  const input = JSON.stringify({
    session_id: "one",
    cwd: root,
    hook_event_name: "Stop",
    last_assistant_message: "Done.",
  });
  return { budgets: { time: 1.5 }, sample: (run) => run(["claude"], { program: "hook", input }) };
}
