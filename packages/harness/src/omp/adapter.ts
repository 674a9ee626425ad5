import { join, relative } from "node:path";
import type { Adapter } from "../adapter.ts";
import type { Launch } from "../child.ts";
import { findProgram, homeOf, withoutVariables } from "../locate.ts";
import { shellWord } from "../quote.ts";
import { interpreterOf } from "../script.ts";
import systemPrompt from "../system-prompt.md" with { type: "text" };
import { HarnessError, type Identity } from "../types.ts";
import { eraseConversations, redirectLogs } from "./conversations.ts";
import { findOmp, type OmpOptions, ompFolders, workerProfileName } from "./locate.ts";
import { ompProfile, sequentialCallsFile } from "./profile.ts";
import { openSession } from "./session.ts";

/** There is no `--max-time`: it counts from the launch, and a worker may wait long for its prompt. */
const FLAGS =
  "--mode rpc --no-session --no-tools --no-lsp --no-skills --no-rules --no-extensions --no-title --approval-mode yolo";

/** Variables that a worker must not inherit: those of an OMP that started us, and those that override its profile. */
const CALLER_STATE =
  /^(OMP_PROFILE|PI_PROFILE|PI_CODING_AGENT_DIR|PI_CONFIG_(DIR|FILES)|OMP_MCP_\w+|CLAUDE_CONFIG_DIR)$/;

/**
 * On a profile's first launch, a handshake that ends just after OMP has stopped waiting for it is lost to that process.
 * It does fill OMP's cache, so the first wait for tools is short and a second launch follows.
 */
const FIRST_TOOLS_WAIT_MS = 3000;
const LAST_TOOLS_WAIT_MS = 20_000;

/** OMP, through its JSONL RPC mode. */
export function ompAdapter(options: OmpOptions): Adapter {
  return {
    login: () => login(selectProfile(options)),
    eraseConversations: () => eraseConversations(options),
    plan: () => ompProfile(options),
    modelFiles() {
      const { active, worker } = ompFolders(options);
      return [active, worker].flatMap((folder) => [join(folder, "config.yml"), join(folder, "config.yaml")]);
    },
    async open({ title, toolPrefix, identity, tools, signal, spawn }) {
      const selection = selectProfile(options);
      const launch = launchOf(options, selection, identity);
      const context = { title, toolPrefix, login: login(selection), profile: ompFolders(options).worker, tools };
      const first = spawn(launch);
      try {
        return await openSession(first, context, FIRST_TOOLS_WAIT_MS, signal);
      } catch (error) {
        if (!(error instanceof HarnessError && error.failure === "tools")) throw error;
        await first.stop();
        signal.throwIfAborted();
        return openSession(spawn(launch), context, LAST_TOOLS_WAIT_MS, signal);
      }
    },
  };
}

/** How OMP is told to use the worker profile. It reads none of Librarian's `OMP_*` settings. */
interface Selection {
  args: string[];
  env: Record<string, string>;
}

function selectProfile(options: OmpOptions): Selection {
  const { root, worker } = ompFolders(options);
  const configDir = relative(homeOf(options), root);
  const env: Selection["env"] = configDir === ".omp" ? {} : { PI_CONFIG_DIR: configDir };
  const name = workerProfileName(options);
  if (name) return { args: ["--profile", name], env };
  return { args: [], env: { ...env, PI_CODING_AGENT_DIR: worker } };
}

function launchOf(options: OmpOptions, selection: Selection, { model, provider }: Identity): Launch {
  const command = findOmp(options);
  if (!command) {
    const message = `Found no \`${options.OMP_COMMAND || "omp"}\`. Install OMP, or set OMP_COMMAND to its path.`;
    throw new HarnessError("not-installed", message);
  }
  // Left to itself, OMP replaces a model that it has no login for with any other that it can reach.
  const modelArgs = model ? ["--model", model, ...(provider ? ["--provider", provider] : [])] : [];
  const env = withoutVariables(options.env, CALLER_STATE);
  const extension = ["--extension", sequentialCallsFile(options)];
  const args = [
    ...selection.args,
    ...FLAGS.split(" "),
    ...extension,
    ...modelArgs,
    "--system-prompt",
    systemPrompt.trim(),
  ];
  // A client's PATH may have no `bun`, but we are running on one.
  const lacksBun = interpreterOf(command) === "bun" && !findProgram("bun", options);
  return {
    ...(lacksBun ? { command: process.execPath, args: [command, ...args] } : { command, args }),
    // From 18.3 this makes OMP wait for its servers before it is ready.
    env: { ...env, ...selection.env, OMP_MCP_STARTUP_TIMEOUT_MS: "0" },
    redirect: (scratch) => redirectLogs(scratch, options),
  };
}

function login({ args, env }: Selection): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  return `run \`${[...variables, "omp", ...args].join(" ")}\` and use /login and /model there`;
}
