import { render } from "preact";
import { follow, keepToken } from "./connection.ts";
import { Shell } from "./shell.tsx";

keepToken();
void follow();
render(<Shell />, document.body);
