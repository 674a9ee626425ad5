import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./styles/theme.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { render } from "preact";
import { pollChangeStamps } from "./kit/change-stamps.ts";
import { startRouter } from "./kit/router.ts";
import { watchToken } from "./kit/token.ts";
import { App } from "./shell/app.tsx";
import { applyTheme } from "./shell/theme.tsx";

applyTheme();
watchToken();
startRouter();
pollChangeStamps().then(() => render(<App />, document.getElementById("app") as HTMLElement));
