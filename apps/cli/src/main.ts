import { constants } from "node:os";
import { inspect, parseArgs } from "node:util";
import { messageOf, UserError } from "@librarian/base/errors";
import { forTerminal } from "@librarian/base/terminal-text";
import { Command, CommanderError } from "commander";
import { description, version } from "../../../package.json";
import { Cli } from "./cli.ts";
import { loadCommand } from "./commands/index.ts";

const EXIT = { failure: 1, usage: 2 };
const COMMAND = commandName();
/** A client waits for these two to start, so they do without `process.stdout`, whose first use loads Node's streams. */
const usesStreams = COMMAND !== "hook" && COMMAND !== "mcp";

/** Code runs this many times as often as usual before it is compiled. That saves 4 MB and a tenth of the start. */
const JIT_RELUCTANCE = 4;

async function main(): Promise<void> {
  Bun.unsafe.setJITPolicy?.(JIT_RELUCTANCE);
  // With either set, the `yaml` package prints what it parses to stdout, which belongs to the MCP client.
  delete process.env.LOG_TOKENS;
  delete process.env.LOG_STREAM;
  const program = new Command("librarian")
    .description(description)
    .version(version)
    .option("--bundle <folder>", "the bundle to use (default: $BUNDLE_ROOT, else ~/.librarian/bundle)")
    .option("--json", "print the result as JSON")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Run `librarian --help` for usage. Put -- before text that starts with a dash.")
    .configureOutput({ outputError: (message, write) => write(forTerminal(message)) })
    .exitOverride();
  const cli = new Cli(program);

  let ending: Promise<void> | undefined;
  const end = (code?: number): Promise<void> => (ending ??= cli.close().finally(() => exit(code)));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    // A server that is asked to stop has done nothing wrong; a command that is cut short has not finished.
    const isServer = (): boolean => ["mcp", "web"].includes(program.args[0] ?? "");
    process.once(signal, () => void end(isServer() ? 0 : 128 + constants.signals[signal]));
  }
  // A reader such as `head` may stop reading.
  if (usesStreams) process.stdout.on("error", () => void end());

  try {
    await loadCommand(COMMAND, program, cli);
    await program.parseAsync();
    await end();
  } catch (error) {
    if (error instanceof CommanderError) return end(error.exitCode === 0 ? 0 : EXIT.usage);
    if (cli.json) cli.print({ error: messageOf(error) }, "");
    cli.warn(error instanceof UserError ? `Error: ${error.message}` : inspect(error));
    await end(EXIT.failure);
  }
}

/** The first argument that is neither a global option nor its value. */
function commandName(): string {
  const { positionals } = parseArgs({ options: { bundle: { type: "string" } }, strict: false });
  return positionals[0] ?? "";
}

/** Leaves once all output is written. A hook always succeeds: a client takes any other code as a fault, and 2 as a veto. */
function exit(code?: number): void {
  if (!usesStreams) process.exit(COMMAND === "hook" ? 0 : code);
  process.stdout.write("", () => process.exit(code));
}

void main();
