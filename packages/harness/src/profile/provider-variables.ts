/** Stands for the provider when the settings name none, so that the harness picks one by the keys that it finds. */
export const ANY_PROVIDER = "*";

const CREDENTIAL = "(API_KEY|BASE_URL)";

/** What reaches any model: proxies, certificates, and OMP's broker of logins. */
const CONNECTION =
  /^((HTTPS?|ALL|NO)_PROXY|\w+_CA_BUNDLE|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|OMP_AUTH_BROKER_\w+|HERMES_INFERENCE_PROVIDER)$/i;

/** Providers whose variables are not named after them: a pattern for the provider's name, and one for its variables. */
const IRREGULAR: [provider: RegExp, variables: string][] = [
  [/bedrock|^aws$|^amazon$/, `AWS_\\w+|BEDROCK_${CREDENTIAL}`],
  [/vertex/, "(VERTEX|GOOGLE_CLOUD)_\\w+|GOOGLE_APPLICATION_CREDENTIALS"],
  [/^azure/, "AZURE_(OPENAI_\\w+|FOUNDRY_\\w+|ANTHROPIC_\\w+|CLIENT_\\w+|TENANT_ID)"],
  [/^(google|gemini)(?!.*vertex)/, `(GOOGLE|GEMINI)_${CREDENTIAL}`],
  [/^ollama/, "OLLAMA_\\w+"],
  [/^(github|copilot)/, "COPILOT_(GITHUB_TOKEN|API_BASE_URL)"],
  [/^(hf$|hugging)/, "HF_(TOKEN|BASE_URL)"],
  [/^claude/, `ANTHROPIC_${CREDENTIAL}`],
  [/^(z[-.]?ai|glm|zhipu)/, `(GLM|ZAI|Z_AI)_${CREDENTIAL}`],
  [/^(kimi|moonshot)/, `(KIMI|KIMI_CN|MOONSHOT)_${CREDENTIAL}`],
  [/^(alibaba|aliyun|qwen)/, `(DASHSCOPE|BAILIAN_TOKEN_PLAN)_${CREDENTIAL}`],
  [/^(grok|x[-.]ai)/, `XAI_${CREDENTIAL}`],
  [/^(zen|go|opencode)$/, `OPENCODE(_ZEN|_GO)?_${CREDENTIAL}`],
  [/^lm.?studio/, `LM_${CREDENTIAL}`],
  [/^kilo/, `KILOCODE_${CREDENTIAL}`],
  [/^arcee/, `ARCEEAI_${CREDENTIAL}`],
  [/^tencent/, `TOKENHUB_${CREDENTIAL}`],
  [/^(nim|nemotron)$/, `NVIDIA_${CREDENTIAL}`],
  [/^vercel/, `AI_GATEWAY_${CREDENTIAL}`],
  [/^charm/, `HYPER_${CREDENTIAL}`],
  [/^coreweave/, `WANDB_${CREDENTIAL}`],
  [/^sakana/, `FUGU_${CREDENTIAL}`],
  [/^meta$/, "MODEL_API_KEY"],
  [/^bitwarden$/, "BWS_ACCESS_TOKEN"],
  [/^onepassword$/, "OP_SERVICE_ACCOUNT_TOKEN"],
];

/** The providers among which a harness picks by itself. Clouds are left out, since their keys open more than models. */
const PICKED_BY_KEY = `alibaba anthropic arcee cerebras copilot deepinfra deepseek fireworks gemini gmi groq huggingface
  kilocode kimi minimax-cn mistral novita nvidia ollama openai opencode openrouter stepfun tencent together vercel xai
  xiaomi zai`.split(/\s+/);

/** Whether a worker that calls these providers needs the variable. Bot tokens and OAuth tokens never count. */
export function isUsedBy(providers: string[], variable: string): boolean {
  const names = providers.flatMap((name) => (name === ANY_PROVIDER ? PICKED_BY_KEY : name.toLowerCase()));
  return CONNECTION.test(variable) || names.some((name) => isNamedAfter(name, variable) || isListedFor(name, variable));
}

/** `minimax-cn` uses `MINIMAX_CN_API_KEY` or `MINIMAX_API_KEY`, and `nanogpt` uses `NANO_GPT_API_KEY`. */
function isNamedAfter(provider: string, variable: string): boolean {
  const owner = new RegExp(`^(\\w+)_${CREDENTIAL}$`).exec(variable)?.[1]?.replaceAll("_", "").toLowerCase();
  const words = provider.split(/[^a-z0-9]+/);
  return words.some((_, last) => words.slice(0, last + 1).join("") === owner);
}

function isListedFor(provider: string, variable: string): boolean {
  return IRREGULAR.some(([name, variables]) => name.test(provider) && new RegExp(`^(${variables})$`).test(variable));
}
