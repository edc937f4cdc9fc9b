import type { ResultOf, Table } from "../operations/operation.ts";

/** Plain text for each verb of a table. The surface strips terminal escapes from it and adds any colour. */
export type Renderers<Verbs extends Table> = { [Name in keyof Verbs]: (result: ResultOf<Verbs[Name]>) => string };
