import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { shellWord } from "@librarian/harness/quote";
import { formatOf, parseConfig, readText, type Table, valueAt } from "../document.ts";
import type { ListItem } from "../edit/list-items.ts";
import { SERVER_NAME } from "../librarian-entry.ts";
import { ALLOWED_TOOLS } from "./allowed-tools.ts";
import type { HookClient } from "./events.ts";
import hermesPlugin from "./hermes-plugin.py" with { type: "text" };
import ompExtension from "./omp-extension.js" with { type: "text" };

/** Each script of ours holds these words, which tell it from a file of the user's. */
export const SCRIPT_MARK = "Made by `librarian integrate`.";

/** What one folder of a client needs for Librarian's hooks to run. */
export interface HookSettings {
  /** Files that are wholly ours. */
  scripts: { file: string; text: string }[];
  /** What we keep in a config file of the user's. */
  config?: { file: string; items: ListItem[] };
  /** Says how the user has switched hooks off, if they have. */
  switchedOff?(): string | false;
}

const TIMEOUT_SECONDS = 10;

/** The events of each client that takes hooks as commands, with the tools that an event is narrowed to. */
const EVENTS = {
  "claude-code": {
    SessionStart: undefined,
    UserPromptSubmit: undefined,
    PreToolUse: "Edit|MultiEdit|Write|NotebookEdit",
    PostToolUseFailure: undefined,
  },
  codex: { SessionStart: undefined, UserPromptSubmit: undefined, PreToolUse: "apply_patch", PostToolUse: "Bash" },
};

/** `program` is the command line that starts Librarian, and `folder` holds the client's or the profile's settings. */
export function hookSettings(client: HookClient, folder: string, program: string[]): HookSettings {
  const command = [...program, "hook", client];
  const script = (source: string) => source.replace("COMMAND = []", () => `COMMAND = ${JSON.stringify(command)}`);
  // Exit code 2 would block the user's prompt, and any other would show an error at each one.
  const line = `${command.map(shellWord).join(" ")} || true`;
  switch (client) {
    case "claude-code": {
      const file = join(folder, "settings.json");
      const rules = ALLOWED_TOOLS.map((tool) => ({
        path: ["permissions", "allow"],
        value: `mcp__${SERVER_NAME}__${tool}`,
      }));
      return {
        scripts: [],
        config: { file, items: [...hookItems(client, line), ...rules] },
        switchedOff: () => readConfig(file).disableAllHooks === true && "disableAllHooks is set",
      };
    }
    case "codex":
      // Codex needs no rules: it goes by the tools' annotations.
      return {
        scripts: [],
        config: { file: join(folder, "hooks.json"), items: hookItems(client, line) },
        switchedOff: () =>
          valueAt(readConfig(join(folder, "config.toml")), "features", "hooks") === false &&
          "config.toml sets features.hooks to false",
      };
    case "hermes": {
      const file = join(folder, "config.yaml");
      const manifest = `# ${SCRIPT_MARK}\nname: ${SERVER_NAME}\nversion: "1"\ndescription: Recalls your notes from Librarian\n`;
      return {
        scripts: [
          { file: join(folder, "plugins/librarian/plugin.yaml"), text: manifest },
          { file: join(folder, "plugins/librarian/__init__.py"), text: script(hermesPlugin) },
        ],
        config: { file, items: [{ path: ["plugins", "enabled"], value: SERVER_NAME }] },
        switchedOff: () =>
          [valueAt(readConfig(file), "plugins", "disabled")].flat().includes(SERVER_NAME) &&
          "plugins.disabled lists librarian",
      };
    }
    case "omp":
      return { scripts: [{ file: join(folder, "extensions/librarian.js"), text: script(ompExtension) }] };
  }
}

export function readConfig(file: string): Table {
  return parseConfig(readText(file) ?? "", formatOf(file));
}

/** Whether a hook's command is one that `hookSettings` wrote, for this install or an earlier one. */
export function isOurHook(hook: unknown): boolean {
  return /librarian\.js'? hook [\w-]+ \|\| true$/.test(String(valueAt(hook, "command")));
}

function hookItems(client: keyof typeof EVENTS, command: string): ListItem[] {
  return Object.entries(EVENTS[client]).map(([event, matcher]) => ({
    path: ["hooks", event],
    value: { ...(matcher && { matcher }), hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS }] },
    isOurs(group) {
      const hooks = [valueAt(group, "hooks")].flat();
      if (!hooks.some(isOurHook)) return false;
      if (hooks.every(isOurHook)) return true;
      throw new UserError(`a hook of yours shares Librarian's group in hooks.${event}, and needs a group of its own`);
    },
  }));
}
