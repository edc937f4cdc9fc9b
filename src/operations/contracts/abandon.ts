import { abandonContract } from "../../contracts/abandon.ts";
import { findContract } from "../../contracts/find.ts";
import { locate, repository } from "../../store/project.ts";
import { operation, option } from "../operation.ts";
import { contract, prose } from "./inputs.ts";

export default operation({
  summary: "End a contract without landing it, and keep its work under a ref",
  effect: "destructive",
  callers: "principal",
  input: { contract, reason: option(prose, "Why, for the history") },
  cli: { positional: ["contract"], stdin: ["reason"] },
  run(input, context) {
    const repo = repository(locate(context));
    return abandonContract(repo, findContract(repo, input.contract).id, input.reason ?? "");
  },
});
