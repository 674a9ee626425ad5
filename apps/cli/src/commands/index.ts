import type { Command } from "commander";
import type { Cli } from "../cli.ts";

interface CommandFile {
  /** The commands that the file adds. */
  names: string[];
  load(): Promise<{ addCommands(program: Command, cli: Cli): void }>;
}

/** In the order in which `--help` lists them. */
const COMMAND_FILES: CommandFile[] = [
  { names: ["query", "add", "update", "search", "read", "status", "maintain"], load: () => import("./memory.ts") },
  { names: ["history", "undo", "forget", "sync"], load: () => import("./history.ts") },
  { names: ["init", "trust", "share", "check"], load: () => import("./team.ts") },
  { names: ["brief", "recall", "mute", "unmute"], load: () => import("./recall.ts") },
  { names: ["conversations", "learn"], load: () => import("./conversations.ts") },
  { names: ["pin"], load: () => import("./pin.ts") },
  { names: ["hook", "warm"], load: () => import("./hook.ts") },
  { names: ["mcp"], load: () => import("./mcp.ts") },
  { names: ["web"], load: () => import("./web.ts") },
  { names: ["import", "export"], load: () => import("./transfer.ts") },
  { names: ["list", "print", "refresh", "compact"], load: () => import("./playbooks.ts") },
  { names: ["books"], load: () => import("./books.ts") },
  { names: ["capabilities"], load: () => import("./capabilities.ts") },
  { names: ["sources", "review"], load: () => import("./sources.ts") },
  { names: ["snapshot"], load: () => import("./snapshot.ts") },
  { names: ["embeddings"], load: () => import("./embeddings.ts") },
  { names: ["setup", "integrate", "doctor"], load: () => import("./install.ts") },
];

/**
 * Adds the command called `name` to the program. Only its file is loaded, so a file may import all that its commands
 * need. Any other name loads every file, for `--help` and for suggestions.
 */
export async function loadCommand(name: string, program: Command, cli: Cli): Promise<void> {
  const named = COMMAND_FILES.find(({ names }) => names.includes(name));
  for (const file of named ? [named] : COMMAND_FILES) {
    const { addCommands } = await file.load();
    addCommands(program, cli);
  }
}
