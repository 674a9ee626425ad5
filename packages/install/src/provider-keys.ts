import { basename } from "node:path";
import { parseEnv } from "node:util";
import type { Backend, ProfileFile } from "@librarian/harness";
import { adapterOf } from "./harnesses.ts";
import type { Installation } from "./types.ts";

const PROVIDERS =
  "ALIBABA_CODING_PLAN|ANTHROPIC|ARCEE|ARCEEAI|AZURE_FOUNDRY|AZURE_OPENAI|CEREBRAS|DASHSCOPE|DEEPINFRA|DEEPSEEK|" +
  "FIREWORKS|GEMINI|GLM|GMI|GOOGLE|GROQ|KILOCODE|KIMI|KIMI_CN|KIMI_CODING|LM|MINIMAX|MINIMAX_CN|MISTRAL|MOONSHOT|" +
  "NOUS|NVIDIA|OLLAMA|OPENAI|OPENCODE_GO|OPENCODE_ZEN|OPENROUTER|STEPFUN|TOGETHER|TOKENHUB|XAI|XIAOMI|ZAI|Z_AI";

/** Variables that the harnesses read to call a model. */
const PROVIDER_VARIABLE = new RegExp(
  `^((${PROVIDERS})_(API_KEY|BASE_URL)|ANTHROPIC_TOKEN|COPILOT_GITHUB_TOKEN|HF_TOKEN|GOOGLE_APPLICATION_CREDENTIALS|` +
    "AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|BEARER_TOKEN_BEDROCK|PROFILE|REGION|DEFAULT_REGION))$",
);

/** Proxy and certificate variables. */
const NETWORK_VARIABLE = /^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|NODE_EXTRA_CA_CERTS)$/i;

/** Variables that every client passes on anyway, or that must never be passed on. */
const NOT_FORWARDED = /^(HOME|PATH|USER|AUTH_TOKEN|MCP_TOKEN|LIBRARIAN_\w+)$/;

/** The names of variables that a worker may need and that only the user's shell has. */
export interface ShellOnlyVariables {
  keys: string[];
  network: string[];
}

/** What a worker of this backend would lose when a client filters Librarian's environment. */
export function shellOnlyVariables(installation: Installation, backend: Backend | undefined): ShellOnlyVariables {
  const files = backend ? plannedFiles(installation, backend) : [];
  const isEnvFile = (file: ProfileFile) => basename(file.path) === ".env";
  const stored = parseEnv(files.find(isEnvFile)?.content ?? "");
  // A custom provider names its key's variable: `${NAME}`, `key_env: NAME` or `apiKey: NAME`.
  const named = files.flatMap(({ content }) =>
    Array.from(content.matchAll(/(?:\$\{(?:env:)?|(?:key_env|apiKey)["']?: *["']?)(\w+)/g), ([, name]) => name),
  );
  const names = Object.keys(installation.shell)
    .filter((name) => installation.shell[name] && !stored[name] && !NOT_FORWARDED.test(name))
    .sort();
  const network = names.filter((name) => NETWORK_VARIABLE.test(name));
  const keys = names.filter(
    (name) => !network.includes(name) && (PROVIDER_VARIABLE.test(name) || named.includes(name)),
  );
  return { keys: backend ? keys : [], network };
}

function plannedFiles(installation: Installation, backend: Backend): ProfileFile[] {
  try {
    return adapterOf(installation, backend).plan().files;
  } catch {
    // The worker's own component reports what is wrong with its profile.
    return [];
  }
}
