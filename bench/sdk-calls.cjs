// What the `sdk` scenario times: a program that loads the package and asks for the status again and again.
const { Keiyaku } = require("keiyaku");

async function main() {
  const keiyaku = new Keiyaku();
  for (let calls = Number(process.argv[2]); calls > 0; calls--) await keiyaku.status();
}

void main();
