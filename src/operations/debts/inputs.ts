import * as v from "valibot";
import { field } from "../operation.ts";

export const debtSelector = field(v.string(), "The debt's id, a unique prefix of it, or its hex");
