import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { MODEL_NAME } from "./model.ts";
import { needs } from "./needs.ts";
import { minimalEnv, repoRoot, scratch, writeFiles } from "./scratch.ts";

/** The API key that the scripted model receives from a harness that is set up here. */
export const MODEL_KEY = "scripted-model-key";

/** OMP's built-in model providers. Each would otherwise be asked for its list of models. */
const OMP_PROVIDERS = `abliteration aiand aimlapi alibaba-coding-plan alibaba-token-plan amazon-bedrock anthropic azure
  baseten bedrock-mantle cerebras charm-hyper cline-pass cloudflare-ai-gateway commandcode coreweave cursor deepinfra
  deepseek devin firepass fireworks github-copilot gitlab-duo gitlab-duo-agent gmi-cloud google google-antigravity
  google-gemini-cli google-vertex groq huggingface kilo kimi-code litellm llama.cpp lm-studio meta minimax minimax-cn
  minimax-code minimax-code-cn mistral moonshot muse-code nanogpt novita nvidia ollama ollama-cloud openai openai-codex
  opencode-go opencode-zen openrouter qianfan qwen-portal sakana siliconflow siliconflow-cn synthetic together umans
  venice vercel-ai-gateway vllm wafer-serverless xai xai-oauth xiaomi xiaomi-token-plan-ams xiaomi-token-plan-cn
  xiaomi-token-plan-sgp yolo-auto zai zenmux zhipu-coding-plan`.split(/\s+/);

export const hermes = realHarness("hermes", "venv/bin/hermes", (model) => ({
  ".hermes/config.yaml": `model:
  default: ${MODEL_NAME}
  provider: custom
  base_url: ${model.url}
  api_key: \${SCRIPTED_KEY}
  context_length: 128000
model_catalog: {enabled: false}
security: {allow_lazy_installs: false, tirith_enabled: false}
`,
  ".hermes/.env": `SCRIPTED_KEY=${MODEL_KEY}\n`,
}));

export const omp = realHarness("omp", "node_modules/.bin/omp", (model) => ({
  ".omp/agent/config.yml": `modelRoles: {default: local/${MODEL_NAME}}
startup: {checkUpdate: false}
marketplace: {autoUpdate: "off"}
dev: {autoqa: false}
disabledProviders: [${OMP_PROVIDERS.join(", ")}]
`,
  ".omp/agent/models.yml": `providers:
  local:
    baseUrl: ${model.url}
    api: openai-completions
    apiKey: SCRIPTED_KEY
    models:
      - {id: ${MODEL_NAME}, contextWindow: 128000, maxTokens: 4096, cost: {input: 1, output: 2, cacheRead: 0, cacheWrite: 0}}
`,
  ".omp/agent/.env": `SCRIPTED_KEY=${MODEL_KEY}\n`,
}));

/** Logged in with a made-up subscription. */
export const claudeCode = realHarness("claude-code", "node_modules/.bin/claude", (model) => ({
  ".claude/settings.json": JSON.stringify({
    model: MODEL_NAME,
    env: { ANTHROPIC_BASE_URL: new URL(model.url).origin, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  }),
  ".claude/.credentials.json": JSON.stringify({
    claudeAiOauth: {
      accessToken: MODEL_KEY,
      expiresAt: Date.now() + 86_400_000,
      scopes: ["user:inference"],
      subscriptionType: "max",
    },
  }),
}));

/** Logged in with a made-up key. */
export const codex = realHarness("codex", "node_modules/.bin/codex", (model) => ({
  ".codex/config.toml": `model = "${MODEL_NAME}"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, remote_plugin = false }

[model_providers.local]
name = "Local"
base_url = "${model.url}"
requires_openai_auth = true
request_max_retries = 0
stream_max_retries = 0
`,
  ".codex/auth.json": JSON.stringify({ auth_mode: "apikey", OPENAI_API_KEY: MODEL_KEY }),
}));

/**
 * The harnesses that run workers unasked.
 * `for (const harness of harnesses) describe.if(harness.available())(harness.backend, ...)`
 */
export const harnesses = [hermes, omp];
export const allHarnesses = [...harnesses, claudeCode, codex];

function realHarness(backend, program, profileFiles) {
  const command = join(repoRoot, ".tools", backend, program);
  return {
    backend,
    command,
    available: () =>
      needs(
        backend,
        existsSync(join(repoRoot, ".tools", backend, "installed")),
        `run scripts/test-tools/${backend}.sh`,
      ),

    /**
     * Installs the harness in a scratch HOME, with a default profile that uses `model` (from `startModel`), and returns
     * the whole environment. Pass another harness's `env.HOME` to have both in one HOME.
     */
    env(model, home = scratch()) {
      writeFiles(home, profileFiles(model));
      const bin = join(home, ".local/bin");
      mkdirSync(bin, { recursive: true });
      for (const [name, target] of Object.entries({ [basename(command)]: command, bun: process.execPath })) {
        if (!existsSync(join(bin, name))) symlinkSync(target, join(bin, name));
      }
      const env = minimalEnv({ HOME: home, ...loopbackOnly(model) });
      return { ...env, PATH: `${bin}:${env.PATH}` };
    },
  };
}

/** Hermes has no switch for its update check or its model catalogue, so the scripted model is a proxy that refuses. */
function loopbackOnly(model) {
  const proxy = new URL(model.url).origin;
  return { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: "127.0.0.1,localhost" };
}
