import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify, TomlError } from "smol-toml";
import { SERVER_NAME } from "../locate.ts";
import { readProfileFile } from "../profile/files.ts";
import { mapping, textOf, type Values } from "../profile/inherit.ts";
import { type Env, HarnessError } from "../types.ts";
import { type CodexOptions, codexHome } from "./locate.ts";

/** The settings that say which model to call, and how. */
const MODEL_SETTINGS = [
  "model",
  "model_provider",
  "model_providers",
  "model_reasoning_effort",
  "model_context_window",
  "service_tier",
  "openai_base_url",
  "chatgpt_base_url",
  "forced_login_method",
  "forced_chatgpt_workspace_id",
];

const FEATURES_OFF =
  `shell_tool shell_snapshot unified_exec view_image apps plugins remote_plugin goals image_generation
  browser_use computer_use hooks memories multi_agent sleep_tool tool_suggest api_key_model_discovery daemon_auto_start
  daemon_updates unbounded_connection_retries`.split(/\s+/);

const ISOLATION: Values = {
  approval_policy: "never",
  sandbox_mode: "read-only",
  web_search: "disabled",
  check_for_update_on_startup: false,
  project_doc_max_bytes: 0,
  // A longer result would lose its middle.
  tool_output_token_limit: 100_000,
  agents: { enabled: false },
  skills: { include_instructions: false, bundled: { enabled: false } },
  tools: { experimental_request_user_input: { enabled: false } },
  analytics: { enabled: false },
  feedback: { enabled: false },
  otel: { exporter: "none", metrics_exporter: "none" },
  features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
};

/** Codex gives its own models a scripting tool and a patch tool, which only their catalogue entry can take away. */
const PLAIN_TOOLS = {
  tool_mode: null,
  apply_patch_tool_type: null,
  supports_search_tool: false,
  experimental_supported_tools: [],
};

/** The user's model settings, with Librarian's own choice of model and provider laid over them. */
export function modelSettings(options: CodexOptions): Values {
  const config = readUserConfig(join(codexHome(options), "config.toml"));
  const user = { ...config, ...mapping(mapping(config.profiles)[textOf(config.profile)]) };
  const settings: Values = {
    ...user,
    model: textOf(options.model) || textOf(options.CODEX_MODEL) || user.model,
    model_provider: textOf(options.provider) || textOf(options.CODEX_PROVIDER) || user.model_provider,
  };
  return Object.fromEntries(MODEL_SETTINGS.filter((name) => settings[name]).map((name) => [name, settings[name]]));
}

/**
 * Makes `scratch` a Codex home for one run, since Codex always sends the `AGENTS.md` of the user's. The login and the
 * keys are links, so a refreshed token lands in the user's own file. `models` is Codex's catalogue.
 */
export function writeHome(scratch: string, options: CodexOptions, models: Values[]): Env {
  for (const name of ["auth.json", ".env"]) symlinkSync(join(codexHome(options), name), join(scratch, name));
  const catalogue = join(scratch, "models.json");
  writeFileSync(catalogue, JSON.stringify({ models: models.map((model) => ({ ...model, ...PLAIN_TOOLS })) }));
  const server = {
    ...options.relay,
    required: true,
    // Otherwise a call that `CallOrder` holds back would lock out the one that it waits for.
    supports_parallel_tool_calls: true,
    startup_timeout_sec: 30,
    tool_timeout_sec: 120,
    env_vars: ["LIBRARIAN_RUN", "LIBRARIAN_WORKER"],
    default_tools_approval_mode: "approve",
  };
  const own = { model_catalog_json: catalogue, mcp_servers: { [SERVER_NAME]: server } };
  writeFileSync(join(scratch, "config.toml"), stringify({ ...modelSettings(options), ...ISOLATION, ...own }));
  return { CODEX_HOME: scratch };
}

function readUserConfig(path: string): Values {
  try {
    return structuredClone(parse(readProfileFile(path) ?? ""));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The library's own message quotes the line, which may hold a key.
    throw new HarnessError(
      "profile",
      `Cannot use ${path}: line ${error.line} is not valid TOML. Correct it and try again.`,
    );
  }
}
