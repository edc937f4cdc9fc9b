// Run once by the build: writes what would otherwise need every verb loaded at start-up.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toJsonSchema } from "@valibot/to-json-schema";
import { settingsSchema } from "../../core/settings.ts";
import { overview } from "../help.ts";
import { programs } from "../programs.ts";

async function generate(): Promise<void> {
  for (const program of Object.values(programs)) {
    writeFileSync(join(__dirname, `${program.name}-help.txt`), `${await overview(program)}\n`);
  }
  const schema = toJsonSchema(settingsSchema, { errorMode: "ignore" });
  writeFileSync(join(__dirname, "settings.schema.json"), `${JSON.stringify(schema, null, 2)}\n`);
}

void generate();
