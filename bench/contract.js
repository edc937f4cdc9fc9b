/** Binds a contract that may add one file and has one check, which costs next to nothing. */
export function bind(keiyaku, number) {
  const path = `src/new/feature${number}.js`;
  const input = [
    `# Add feature ${number} to the sample`,
    "## Objective\nThe feature exists.",
    `## Region\n${path}`,
    `## Verification\n\`\`\`sh\ntest -f ${path}\n\`\`\`\n`,
  ].join("\n\n");
  return { ...keiyaku(["bind", "-", "--json"], { input }), work: { [path]: "export {};\n" } };
}
