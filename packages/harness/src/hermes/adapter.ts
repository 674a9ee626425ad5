import { basename, dirname, join } from "node:path";
import { type Adapter, STEP_LIMIT } from "../adapter.ts";
import { homeOf, SERVER_NAME, withoutVariables } from "../locate.ts";
import { shellWord } from "../quote.ts";
import type { Env } from "../types.ts";
import { eraseConversations, redirectHome } from "./conversations.ts";
import { findGateway } from "./gateway.ts";
import { type HermesOptions, hermesFolders } from "./locate.ts";
import { missingLogin } from "./login.ts";
import { chosenModel, hermesProfile } from "./profile.ts";
import { openSession } from "./session.ts";

/** Variables that a worker must not inherit from a Hermes or a Python that started us. */
const CALLER_STATE =
  /^(HERMES_(TUI|SESSION|KANBAN|DESKTOP|SAFE_MODE|YOLO_MODE|PROFILE|PROVIDER|MODEL|INFERENCE_MODEL|EPHEMERAL|PREFILL|IGNORE)(_|$)|TERMINAL_|PYTHON(HOME|PATH)$)/;

/** Hermes, through the JSON-RPC gateway that its terminal UI uses. */
export function hermesAdapter(options: HermesOptions): Adapter {
  return {
    login: () => login(options),
    missingLogin: () => missingLogin(options),
    eraseConversations: () => eraseConversations(hermesFolders(options).worker),
    plan: () => hermesProfile(options),
    modelFiles() {
      const { active, worker } = hermesFolders(options);
      return [join(active, "config.yaml"), join(worker, "config.yaml")];
    },
    async open({ title, toolPrefix, tools, signal, spawn }) {
      const { root, worker } = hermesFolders(options);
      const gateway = await findGateway(options, signal);
      const child = spawn({
        ...gateway,
        env: gatewayEnv(options),
        redirect: (scratch) => redirectHome(scratch, root, worker),
      });
      return openSession(child, { title, toolPrefix, login: login(options), profile: worker, tools }, signal);
    },
  };
}

function gatewayEnv(options: HermesOptions): Env {
  const { model, provider } = chosenModel(options);
  return {
    ...withoutVariables(options.env, CALLER_STATE),
    HERMES_TUI_TOOLSETS: SERVER_NAME,
    HERMES_TUI_TOOL_PROGRESS: "all",
    HERMES_TUI_MAX_TURNS: String(STEP_LIMIT),
    HERMES_IGNORE_RULES: "1",
    PYTHONUTF8: "1",
    ...(model && { HERMES_MODEL: model }),
    ...(provider && { HERMES_TUI_PROVIDER: provider }),
  };
}

function login(options: HermesOptions): string {
  const profile = hermesFolders(options).worker;
  const usual = dirname(profile) === join(homeOf(options), ".hermes/profiles");
  const hermes = usual ? `hermes -p ${basename(profile)}` : `HERMES_HOME=${shellWord(profile)} hermes`;
  return `run \`${hermes} model\``;
}
