import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "@librarian/base/files";
import { type Adapter, STEP_LIMIT } from "../adapter.ts";
import { type Launch, RUN_FOLDER_PREFIX } from "../child.ts";
import { homeOf, SERVER_NAME, textOrEmpty, withoutVariables } from "../locate.ts";
import { mapping, textOf, type Values } from "../profile/inherit.ts";
import { shellWord } from "../quote.ts";
import systemPrompt from "../system-prompt.md" with { type: "text" };
import { HarnessError } from "../types.ts";
import { type ClaudeOptions, findClaude, movedFolder } from "./locate.ts";
import { openSession } from "./session.ts";

/** The user's settings stay, because they may hold the model, a gateway's address or a command that prints the key. */
const FLAGS = `-p --input-format stream-json --output-format stream-json --verbose --include-partial-messages
  --disable-slash-commands --no-session-persistence --max-turns ${STEP_LIMIT} --strict-mcp-config
  --allowedTools mcp__${SERVER_NAME} --permission-mode dontAsk --setting-sources user`.split(/\s+/);

const VARIABLES = {
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  // By default a refused key is tried for three minutes.
  CLAUDE_CODE_MAX_RETRIES: "2",
  DISABLE_AUTO_COMPACT: "1",
};

/** Laid over the user's settings, whose own `env` would otherwise win over the process's. */
const ISOLATION = {
  disableAllHooks: true,
  outputStyle: "default",
  language: "",
  agent: "",
  crossSessionInbound: "refuse",
  env: VARIABLES,
};

/** Variables that a worker must not inherit from a Claude Code that started us. */
const CALLER_STATE =
  /^(CLAUDECODE|CLAUDE_PROJECT_DIR|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SIMPLE|SAFE_MODE|AGENT|(SESSION|MESSAGING|PLUGIN)_\w+))$/;

/** Claude Code, through its stream of JSON, on the user's own login. It needs no profile. */
export function claudeAdapter(options: ClaudeOptions): Adapter {
  const folder = movedFolder(options) ?? join(homeOf(options), ".claude");
  const settingsFile = join(folder, "settings.json");
  return {
    login: () => login(options),
    eraseConversations: () => eraseLogs(options),
    modelFiles: () => [settingsFile],
    plan() {
      const model = chosenModel(options) || textOf(options.env.ANTHROPIC_MODEL) || textOf(readJson(settingsFile).model);
      return { files: [], identity: { model, provider: "" } };
    },
    open({ title, toolPrefix, tools, signal, spawn }) {
      const context = { title, toolPrefix, login: login(options), profile: folder, tools };
      const child = spawn(launchOf(options));
      void child.exited.then(() => eraseLogs(options)).catch(() => {});
      return openSession(child, context, signal);
    },
  };
}

function chosenModel(options: ClaudeOptions): string {
  return textOf(options.model) || textOf(options.CLAUDE_CODE_MODEL);
}

function launchOf(options: ClaudeOptions): Launch {
  const command = findClaude(options);
  if (!command) {
    const name = options.CLAUDE_CODE_COMMAND || "claude";
    throw new HarnessError(
      "not-installed",
      `Found no \`${name}\`. Install Claude Code, or set CLAUDE_CODE_COMMAND to its path.`,
    );
  }
  const model = chosenModel(options);
  const servers = { mcpServers: { [SERVER_NAME]: { type: "stdio", ...options.relay } } };
  const args = [
    ...FLAGS,
    ...["--tools", ""],
    ...["--mcp-config", JSON.stringify(servers)],
    ...["--settings", JSON.stringify(ISOLATION)],
    ...["--system-prompt", systemPrompt.trim()],
    ...(model ? [`--model=${model}`] : []),
  ];
  const env = {
    ...withoutVariables(options.env, CALLER_STATE),
    ...VARIABLES,
    CLAUDE_CONFIG_DIR: movedFolder(options),
    ANTHROPIC_API_KEY: keyInUse(options),
  };
  // Claude Code logs each server's errors in its cache.
  return { command, args, env, redirect: (scratch) => ({ XDG_CACHE_HOME: scratch, CLAUDE_CODE_TMPDIR: scratch }) };
}

/** On macOS no variable moves Claude Code's cache, where each working folder gets a folder of logs. */
function eraseLogs(options: ClaudeOptions): void {
  const cache = join(homeOf(options), "Library/Caches/claude-cli-nodejs");
  const ours = new RegExp(`-${RUN_FOLDER_PREFIX}\\w{6}-work$`);
  for (const name of namesIn(cache)) {
    if (ours.test(name)) rmSync(join(cache, name), { recursive: true, force: true });
  }
}

/** Without a terminal, Claude Code bills any key that it finds. In one, a subscriber must first approve that key. */
function keyInUse(options: ClaudeOptions): string | undefined {
  const key = options.env.ANTHROPIC_API_KEY;
  if (!key) return undefined;
  const state = readJson(join(movedFolder(options) ?? homeOf(options), ".claude.json"));
  const approved = [mapping(state.customApiKeyResponses).approved].flat();
  return !state.oauthAccount || approved.includes(key.slice(-20)) ? key : undefined;
}

/** Claude Code itself goes on without a file that it cannot read. */
function readJson(path: string): Values {
  try {
    return mapping(JSON.parse(textOrEmpty(path).trim()));
  } catch {
    return {};
  }
}

function login(options: ClaudeOptions): string {
  const folder = movedFolder(options);
  return `run \`${folder ? `CLAUDE_CONFIG_DIR=${shellWord(folder)} ` : ""}claude\` and use /login and /model there`;
}
