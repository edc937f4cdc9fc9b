export { plugin } from "../../hosts/opencode.ts";
