export { extension } from "../../hosts/pi.ts";
