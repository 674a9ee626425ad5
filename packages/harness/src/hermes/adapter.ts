import { basename, dirname, join } from "node:path";
import { type Adapter, STEP_LIMIT } from "../adapter.ts";
import { homeOf, profileFolders, SERVER_NAME } from "../locate.ts";
import { shellWord } from "../quote.ts";
import type { Env, HarnessOptions } from "../types.ts";
import { findGateway } from "./gateway.ts";
import { chosenModel, hermesProfile } from "./profile.ts";
import { openSession } from "./session.ts";

/** The state of a Hermes or a Python that the parent may itself be running under. */
const CALLER_STATE =
  /^(HERMES_(TUI|SESSION|KANBAN|DESKTOP|SAFE_MODE|YOLO_MODE|PROFILE|PROVIDER|MODEL|INFERENCE_MODEL|EPHEMERAL|PREFILL|IGNORE)(_|$)|TERMINAL_|PYTHON(HOME|PATH)$)/;

/** Hermes, through the JSON-RPC gateway that its terminal UI uses. */
export function hermesAdapter(options: HarnessOptions): Adapter {
  return {
    name: "Hermes",
    login: () => login(options),
    profile: () => hermesProfile(options),
    async open({ tools, signal, spawn }) {
      const { worker } = profileFolders("hermes", options);
      const gateway = await findGateway(options, signal);
      const child = spawn({ ...gateway, env: gatewayEnv(options, worker) });
      return openSession(child, { name: "Hermes", login: login(options), profile: worker, tools }, signal);
    },
  };
}

function gatewayEnv(options: HarnessOptions, profile: string): Env {
  const { model, provider } = chosenModel(options);
  return {
    ...Object.fromEntries(Object.entries(options.env).filter(([name]) => !CALLER_STATE.test(name))),
    HERMES_HOME: profile,
    HERMES_TUI_TOOLSETS: SERVER_NAME,
    HERMES_TUI_TOOL_PROGRESS: "all",
    HERMES_TUI_MAX_TURNS: String(STEP_LIMIT),
    HERMES_IGNORE_RULES: "1",
    PYTHONUTF8: "1",
    ...(model && { HERMES_MODEL: model }),
    ...(provider && { HERMES_TUI_PROVIDER: provider }),
  };
}

function login(options: HarnessOptions): string {
  const profile = profileFolders("hermes", options).worker;
  const usual = dirname(profile) === join(homeOf(options), ".hermes/profiles");
  const hermes = usual ? `hermes -p ${basename(profile)}` : `HERMES_HOME=${shellWord(profile)} hermes`;
  return `run \`${hermes} model\``;
}
