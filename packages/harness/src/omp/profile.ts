import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { WorkerPlan } from "../adapter.ts";
import { SERVER_NAME } from "../locate.ts";
import {
  type Config,
  inheritConfig,
  isWrittenByLibrarian,
  planConfig,
  readConfig,
  setAll,
} from "../profile/config-file.ts";
import { planEnvFile } from "../profile/env-file.ts";
import { checkWorkerFolder, profileFile, readProfileFile } from "../profile/files.ts";
import { fingerprintLine, splitFingerprints } from "../profile/fingerprint-line.ts";
import { inherit, mapping, textOf, type Values } from "../profile/inherit.ts";
import { ANY_PROVIDER } from "../profile/provider-variables.ts";
import type { Command, Identity, ProfileFile } from "../types.ts";
import { type OmpOptions, ompFolders } from "./locate.ts";

/** The settings that say which model to call, and how. */
const MODEL_SETTINGS = [
  "modelRoles",
  "modelProviderOrder",
  "enabledModels",
  "defaultThinkingLevel",
  "thinkingBudgets",
  "providers",
  "tier",
  "auth",
];

/** Other tools' settings, from which OMP would take servers, rules and `AGENTS.md`. */
const FOREIGN_SOURCES = [
  "agent-plugins",
  "agents-md",
  "agents",
  "claude-md",
  "claude-plugins",
  "claude",
  "cline",
  "codex",
  "cursor",
  "gemini",
  "github",
  "mcp-json",
  "omp-plugins",
  "opencode",
  "ssh-json",
  "vscode",
  "windsurf",
];

const ISOLATION: Values = {
  enabledProviders: undefined,
  "mcp.enableProjectConfig": false,
  "tools.xdev": false,
  "advisor.enabled": false,
  "memory.backend": "off",
};

/** Settings for a single short turn with no user present. */
const TUNING: Values = {
  "startup.checkUpdate": false,
  "marketplace.autoUpdate": "off",
  "dev.autoqa": false,
  // One attempt is already a dozen requests over half a minute. With retries, a dead provider takes six minutes.
  "retry.enabled": false,
  // Compacting after the answer costs a model request, and can leave the turn with no final `agent_end`.
  "compaction.enabled": false,
  "tools.intentTracing": false,
  // In KB. A longer result would be moved to a file that the worker has no tool to read.
  "tools.artifactSpillThreshold": 1000,
  // A word such as "orchestrate" in a caller's text would change how the turn runs.
  "magicKeywords.enabled": false,
};

/** OMP starts all of a reply's calls at once, and those with fewer arguments arrive first. No setting changes that. */
const SEQUENTIAL_CALLS = `// Written by Librarian. Makes OMP run the tool calls of a reply one by one, in the order given.
export default ({ pi }) => {
  pi.ExtensionToolWrapper.prototype.concurrency = "exclusive";
};
`;

/** The one extension that a worker loads. */
export function sequentialCallsFile(options: OmpOptions): string {
  return join(ompFolders(options).worker, "sequential-calls.js");
}

/** The worker profile's files. `agent.db`, with its logins, is never copied. */
export function ompProfile(options: OmpOptions): WorkerPlan {
  const folders = ompFolders(options);
  // JSON is YAML, and that parser names the line of a mistake.
  const servers = readConfig(join(folders.worker, "mcp.json"), "1.2");
  const worker = readConfig(yamlFile(folders.worker, "config"), "1.2");
  checkWorkerFolder(folders, "OMP_PROFILE_AGENT_DIR", {
    servers: Object.keys(mapping(servers.values.mcpServers)),
    writtenBefore: isWrittenByLibrarian(worker),
  });

  const user = readConfig(yamlFile(folders.active, "config"), "1.2").values;
  const inherited = inheritConfig(worker, user, MODEL_SETTINGS);
  const identity = chosenIdentity(options, roleIdentity(inherited));
  const values = setAll(inherited, { ...TUNING, disabledProviders: disabledProviders(user, identity) });
  const models = planModels(yamlFile(folders.worker, "models"), yamlFile(folders.active, "models"));
  const userRoot = folders.active === folders.ordinary ? folders.root : dirname(folders.active);
  const envFiles = [join(userRoot, ".env"), join(folders.active, ".env")];

  return {
    files: [
      // First, because it is what marks the folder as a worker's.
      planServers(servers, options.relay),
      planConfig(worker, values, ISOLATION),
      models,
      profileFile(sequentialCallsFile(options), SEQUENTIAL_CALLS),
      planEnvFile(join(folders.worker, ".env"), envFiles, {
        providers: providersOf(identity, models.content),
        settings: models.content,
      }),
    ],
    identity,
  };
}

/** OMP caches a server's tools under a hash of its entry, so nothing in it may vary between runs. */
function planServers({ path, text, values }: Config, { command, args }: Command): ProfileFile {
  const wanted = { mcpServers: { [SERVER_NAME]: { command, args, timeout: 120_000 } } };
  if (Bun.deepEquals(values, wanted)) return profileFile(path, text);
  return profileFile(path, `${JSON.stringify(wanted, null, 2)}\n`, ["mcpServers"]);
}

function yamlFile(folder: string, name: string): string {
  const yml = join(folder, `${name}.yml`);
  const yaml = join(folder, `${name}.yaml`);
  return existsSync(yaml) && !existsSync(yml) ? yaml : yml;
}

/** The user's custom providers, byte for byte, unless the worker has a list of its own. */
function planModels(path: string, userPath: string): ProfileFile {
  const none = "providers: {}\n";
  const current = readProfileFile(path) ?? "";
  const { fingerprints: last, rest } = splitFingerprints(current);
  const { follow, fingerprints } = inherit({ models: readProfileFile(userPath) || none }, { models: rest }, last);
  return profileFile(path, follow.models ? `${fingerprintLine(fingerprints)}${follow.models}` : current);
}

function roleIdentity(config: Values): Identity {
  const role = mapping(config.modelRoles).default;
  return splitSelector(textOf(Array.isArray(role) ? role.join(",") : role));
}

/** `provider/model`. A list of selectors or an alias stays whole. */
function splitSelector(selector: string): Identity {
  const [, provider = "", model = selector] = /^([\w.-]+)\/([^,]+)$/.exec(selector) ?? [];
  return { model, provider };
}

function chosenIdentity(options: OmpOptions, own: Identity): Identity {
  const model = textOf(options.model) || textOf(options.OMP_MODEL);
  const provider = textOf(options.provider) || textOf(options.OMP_PROVIDER);
  if (!provider) return model ? splitSelector(model) : own;
  return { model: model || own.model, provider };
}

/** The providers that a worker may call. `customModels` is the text of `models.yml`. */
function providersOf({ model, provider }: Identity, customModels: string): string[] {
  if (provider) return [provider];
  const customWords = customModels.split(/[\s,{}[\]"']+/);
  return model.split(",").flatMap((selector) => {
    const choice = splitSelector(selector.trim());
    // `pi/slow` names another role, not a provider.
    if (choice.provider && choice.provider !== "pi") return [choice.provider];
    return choice.model && customWords.includes(choice.model) ? [] : [ANY_PROVIDER];
  });
}

/** One list holds both sources of settings and providers of models, and `cursor` names one of each. */
function disabledProviders(user: Values, identity: Identity): unknown[] {
  const users = Array.isArray(user.disabledProviders) ? user.disabledProviders : [];
  // `native` is the source that our own server comes from.
  const needed = ["native", ...providersOf(identity, "")];
  return [...new Set([...FOREIGN_SOURCES, ...users])].filter((id) => !needed.includes(id));
}
