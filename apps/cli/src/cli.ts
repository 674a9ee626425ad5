import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { checkInputLimits } from "@librarian/base/input-limits";
import { forTerminal, lineForTerminal } from "@librarian/base/terminal-text";
import { clip } from "@librarian/base/text";
import type { Command } from "commander";
import { App } from "./app.ts";
import { isTeamFolder } from "./personal-bundle.ts";
import { checkSettings, type Env, readSettings } from "./settings.ts";

interface AppOptions {
  /** For a server, which outlives its calls. */
  resident?: boolean;
  /** Go on with bad settings, as `doctor` and `setup` must. They are in `settings.problems`. */
  lenient?: boolean;
  /** Settings that win over all others. */
  env?: Env;
}

/** What a command has: the object graph, and the terminal. */
export class Cli {
  private readonly apps: App[] = [];
  private readonly interrupt = new AbortController();
  private progressShown = false;

  constructor(private readonly program: Command) {
    program.hook("preAction", (_program, command) => {
      const operands = command.registeredArguments.map((operand, at) => [operand.name(), command.processedArgs[at]]);
      checkInputLimits({ ...command.opts(), ...Object.fromEntries(operands) });
    });
  }

  /** Aborts at Ctrl-C or SIGTERM. */
  get signal(): AbortSignal {
    return this.interrupt.signal;
  }

  /** Whether `--json` was given. */
  get json(): boolean {
    return Boolean(this.program.opts().json);
  }

  /** Reads the settings anew and builds an app on them. It is closed when the command ends. */
  app({ resident = false, lenient = false, env }: AppOptions = {}): App {
    const { bundle } = this.program.opts<{ bundle?: string }>();
    const settings = readSettings({ ...process.env, ...(bundle && { BUNDLE_ROOT: bundle }), ...env }, process.cwd());
    if (isTeamFolder(settings.BUNDLE_ROOT, settings.HOME)) {
      const cause = `${settings.BUNDLE_ROOT} holds a team's notes, so it cannot be your personal bundle.`;
      if (bundle) throw new UserError(`${cause} Leave out --bundle, and run this in that repository.`);
      settings.BUNDLE_ROOT = join(settings.LIBRARIAN_HOME, "bundle");
      this.warn(`${cause} Using ${settings.BUNDLE_ROOT}. Remove BUNDLE_ROOT from your settings.`);
    }
    if (!lenient) checkSettings(settings);
    const app = new App(settings, process.cwd(), resident);
    this.apps.push(app);
    return app;
  }

  /** Like `app`, for a command that only makes sense on notes that exist: a mistyped `--bundle` is an error. */
  appOnExistingBundle(options?: AppOptions): App {
    const app = this.app(options);
    const { BUNDLE_ROOT } = app.settings;
    if (this.program.opts().bundle && !existsSync(BUNDLE_ROOT)) {
      throw new UserError(`There is no folder ${BUNDLE_ROOT}. Check --bundle.`, "not-found");
    }
    return app;
  }

  /** Prints a result: as JSON under `--json`, else as `text`. */
  print(result: unknown, text: string): void {
    this.clearProgress();
    const shown = this.json ? JSON.stringify(result, null, 2) : text;
    process.stdout.write(`${forTerminal(shown)}\n`);
  }

  /** Prints an error or a remark on stderr. */
  readonly warn = (message: string): void => {
    this.clearProgress();
    process.stderr.write(`${forTerminal(message)}\n`);
  };

  /** Shows what long work is doing, on one line of a terminal. */
  readonly progress = (message: string): void => {
    if (!process.stderr.isTTY) return;
    process.stderr.write(`\r\x1b[K${clip(lineForTerminal(message), (process.stderr.columns || 80) - 1)}`);
    this.progressShown = true;
  };

  clearProgress(): void {
    if (this.progressShown) process.stderr.write("\r\x1b[K");
    this.progressShown = false;
  }

  /** Ends workers and child processes, and lets go of the bundle. */
  async close(): Promise<void> {
    this.interrupt.abort();
    this.clearProgress();
    for (const app of this.apps.toReversed()) await app.close();
  }
}
