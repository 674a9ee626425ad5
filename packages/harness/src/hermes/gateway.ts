import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { findProgram } from "../locate.ts";
import { interpreterOf, scriptText } from "../script.ts";
import { type Command, HarnessError } from "../types.ts";
import { findHermes, type HermesHost, hermesFolders } from "./locate.ts";

/** Under `-m` the module loads twice, and Hermes then builds the agent without waiting for its MCP servers. */
const RUN_GATEWAY = ["-c", "from tui_gateway.entry import main; main()"];
const PRINT_COMMAND = "--print-runtime-command";
const ASK_TIMEOUT_MS = 30_000;

/** The command line of Hermes's TUI gateway. It runs `hermes` only if the installed files do not tell. */
export async function findGateway(host: HermesHost, signal: AbortSignal): Promise<Command> {
  if (host.HERMES_PYTHON) {
    const python = findProgram(host.HERMES_PYTHON, host);
    if (python) return { command: python, args: RUN_GATEWAY };
    throw notFound(`HERMES_PYTHON is ${host.HERMES_PYTHON}, which is not a program. Correct it, or unset it.`);
  }
  const hermes = findHermes(host);
  if (!hermes) {
    throw notFound(
      `Found no \`${host.HERMES_COMMAND || "hermes"}\`. Install Hermes, or set HERMES_COMMAND to its path.`,
    );
  }

  let python = virtualenvPython(hermes);
  if (!python) {
    const printed = await ask(hermes, [PRINT_COMMAND, "--module", "tui_gateway.entry"], host, signal);
    const managed = parseCommand(printed);
    if (managed) return managed;
    python = shebangPython(hermes, host) ?? (await installedPython(hermes, host, signal));
  }
  if (python) return { command: python, args: RUN_GATEWAY };
  throw notFound(`Cannot tell which Python runs ${hermes}. Set HERMES_PYTHON to the one that Hermes is installed in.`);
}

/** pip, pipx and uv put `hermes` in a virtualenv. Hermes's older installer adds a shell script that execs that one. */
export function virtualenvPython(hermes: string): string | undefined {
  const script = scriptText(hermes);
  // A managed install chooses its dependencies as it starts, so its interpreter alone is not enough.
  if (script.includes(PRINT_COMMAND)) return undefined;
  const target = /^\s*exec\s+["']?(\/[^"'\n]+\/bin\/hermes)\b/m.exec(script)?.[1];
  const program = realpathSync(target && existsSync(target) ? target : hermes);
  const virtualenv = dirname(dirname(program));
  return existsSync(join(virtualenv, "pyvenv.cfg")) ? pythonIn(virtualenv) : undefined;
}

function shebangPython(hermes: string, host: HermesHost): string | undefined {
  const interpreter = interpreterOf(hermes);
  return interpreter && basename(interpreter).startsWith("python") ? findProgram(interpreter, host) : undefined;
}

/** The install is a checkout with a virtualenv inside, or the `site-packages` behind a version manager's shim. */
async function installedPython(hermes: string, host: HermesHost, signal: AbortSignal): Promise<string | undefined> {
  const version = await ask(hermes, ["--version"], host, signal);
  const reported = /^(?:Install directory|Project): (.+)$/m.exec(version)?.[1];
  const install = reported?.trim() ?? join(hermesFolders(host).root, "hermes-agent");
  const prefixes = basename(install) === "site-packages" ? ["../../.."] : ["venv", ".venv"];
  return prefixes.map((prefix) => pythonIn(join(install, prefix))).find(Boolean);
}

function pythonIn(prefix: string): string | undefined {
  return ["bin/python", "bin/python3"].map((path) => join(prefix, path)).find((path) => existsSync(path));
}

/** What the launcher prints, or nothing if it fails, as an older one does on an option that it does not know. */
async function ask(hermes: string, args: string[], { env }: HermesHost, signal: AbortSignal): Promise<string> {
  const { execa } = await import("execa");
  signal.throwIfAborted();
  const { failed, stdout } = await execa(hermes, args, {
    env,
    extendEnv: false,
    cwd: tmpdir(),
    stdin: "ignore",
    timeout: ASK_TIMEOUT_MS,
    cancelSignal: signal,
    killSignal: "SIGKILL",
    reject: false,
  });
  signal.throwIfAborted();
  return failed ? "" : stdout;
}

function parseCommand(printed: string): Command | undefined {
  try {
    const argv: unknown[] = JSON.parse(printed.slice(printed.search(/^\[\s*"/m)));
    const [command, ...args] = argv.map(String);
    return command ? { command, args } : undefined;
  } catch {
    return undefined;
  }
}

function notFound(message: string): HarnessError {
  return new HarnessError("not-installed", message);
}
