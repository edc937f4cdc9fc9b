import { hosts } from "../../setup/hosts/table.ts";
import { flag, list } from "../operation.ts";

export const hostsInput = {
  hosts: list(`Agent programs: ${Object.keys(hosts).join(", ")}`),
  all: flag("Every agent program on PATH"),
  project: flag("For this project only"),
  global: flag("For every project"),
  target: list("Another way to name a host, or all"),
};
