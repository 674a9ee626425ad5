import { existsSync } from "node:fs";
import { join } from "node:path";
import type { WorkerPlan } from "../adapter.ts";
import { SERVER_NAME } from "../locate.ts";
import { inheritConfig, isWrittenByLibrarian, planConfig, readConfig, setAll } from "../profile/config-file.ts";
import { planEnvFile } from "../profile/env-file.ts";
import { checkWorkerFolder } from "../profile/files.ts";
import { isMapping, mapping, textOf, type Values } from "../profile/inherit.ts";
import { ANY_PROVIDER } from "../profile/provider-variables.ts";
import systemPrompt from "../system-prompt.md" with { type: "text" };
import type { Command, Identity } from "../types.ts";
import { type HermesOptions, hermesFolders } from "./locate.ts";

/** The settings that say which model to call, and how. */
const MODEL_SETTINGS = [
  "model",
  "providers",
  "custom_providers",
  "fallback_model",
  "fallback_providers",
  "provider_routing",
  "credential_pool_strategies",
  "openrouter",
  "bedrock",
  "vertex",
  "moa",
  "network",
  "secrets",
  "agent.reasoning_effort",
  "agent.reasoning_overrides",
  "agent.service_tier",
];

/** Settings for a single short turn with no user present. */
const TUNING: Values = {
  mcp_discovery_timeout: 20,
  "agent.environment_probe": false,
  "agent.task_completion_guidance": false,
  "agent.system_prompt": systemPrompt.trim(),
  "auxiliary.title_generation.enabled": false,
  "display.turn_completion_explainer": true,
  "security.allow_lazy_installs": false,
  "security.tirith_enabled": false,
};

/** The worker's `config.yaml` and `.env`. `auth.json` is never copied: its refresh tokens work only once. */
export function hermesProfile(options: HermesOptions): WorkerPlan {
  const folders = hermesFolders(options);
  const worker = readConfig(join(folders.worker, "config.yaml"), "1.1");
  const remembers = ["MEMORY.md", "USER.md"].some((file) => existsSync(join(folders.worker, "memories", file)));
  checkWorkerFolder(folders, "HERMES_PROFILE_HOME", {
    servers: Object.keys(mapping(worker.values.mcp_servers)),
    personal: remembers,
    writtenBefore: isWrittenByLibrarian(worker),
  });

  const user = readConfig(join(folders.active, "config.yaml"), "1.1").values;
  const inherited = inheritConfig(worker, { ...user, model: modelBlock(user) }, MODEL_SETTINGS);
  const values = setAll(inherited, TUNING);
  const model = modelBlock(values);
  const chosen = chosenModel(options);
  const identity = {
    model: chosen.model || textOf(model.default),
    provider: chosen.provider || textOf(model.provider),
  };
  const needs = {
    providers: providersOf(values, identity),
    settings: JSON.stringify(MODEL_SETTINGS.map((name) => values[name])),
  };
  return {
    files: [
      planConfig(worker, values, isolation(options.relay)),
      planEnvFile(join(folders.worker, ".env"), [join(folders.active, ".env")], needs),
    ],
    identity,
  };
}

/** The providers and vaults that a worker calls. */
function providersOf(config: Values, { provider }: Identity): string[] {
  const fallbacks = [config.fallback_model, config.fallback_providers].flat().filter(isMapping);
  const endpoints = [{ ...modelBlock(config), provider }, ...fallbacks];
  const vaults = Object.entries(mapping(config.secrets)).filter(([, vault]) => mapping(vault).enabled);
  return [...endpoints.flatMap(providersBehind), ...vaults.map(([name]) => name)];
}

/** An endpoint that names no provider counts as its host's owner: `groq` for `api.groq.com`. */
function providersBehind(endpoint: Values): string[] {
  const name = textOf(endpoint.provider) || "auto";
  const owner = URL.parse(textOf(endpoint.base_url))?.hostname.split(".").slice(-2)[0];
  // OpenRouter's address is in Hermes's sample settings, so it is no choice. `moa` mixes several providers.
  if (name === "moa" || (name === "auto" && (!owner || owner === "openrouter"))) return [ANY_PROVIDER];
  if (name !== "auto" && name !== "custom") return [name];
  // Hermes sends OPENAI_API_KEY to an endpoint that names no key.
  const namesKey = endpoint.api_key || endpoint.key_env;
  return [owner ?? [], namesKey ? [] : "openai"].flat();
}

/** The model and provider that Librarian's own settings ask for. */
export function chosenModel(options: HermesOptions): Identity {
  return {
    model: textOf(options.model) || textOf(options.HERMES_MODEL),
    provider: textOf(options.provider) || textOf(options.HERMES_PROVIDER),
  };
}

/** The model's settings as one block. Older files spread them over the top level, or give only the name. */
function modelBlock(config: Values): Values {
  const block = isMapping(config.model) ? config.model : { default: config.model };
  const { openai_runtime: _runtime, model, name, ...rest } = block;
  const older = {
    default: block.default || model || name,
    provider: block.provider || config.provider,
    base_url: block.base_url || config.base_url || config.api_base,
    context_length: block.context_length || config.context_length,
  };
  return Object.fromEntries(Object.entries({ ...rest, ...older }).filter(([, value]) => (value ?? "") !== ""));
}

function isolation(relay: Command): Values {
  return {
    // This runtime would hand the turn to Codex, with Codex's shell.
    "model.openai_runtime": undefined,
    "tools.tool_search.enabled": false,
    // If HERMES_TUI_TOOLSETS ever fails to match, Hermes falls back on these rather than on every tool.
    "platform_toolsets.cli": [SERVER_NAME],
    "agent.disabled_toolsets": ["project"],
    "agent.coding_context": "off",
    "memory.memory_enabled": false,
    "memory.user_profile_enabled": false,
    "memory.provider": "",
    mcp_servers: {
      [SERVER_NAME]: {
        command: relay.command,
        args: relay.args,
        // biome-ignore lint/suspicious/noTemplateCurlyInString: Hermes fills this in, so the entry never varies.
        env: { LIBRARIAN_RUN: "${LIBRARIAN_RUN}", LIBRARIAN_WORKER: "1" },
        timeout: 120,
        connect_timeout: 15,
        tools: { resources: false, prompts: false },
        sampling: { enabled: false },
        elicitation: { enabled: false },
      },
    },
  };
}
