import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import type { Adapter } from "../adapter.ts";
import { excerpt } from "../excerpt.ts";
import { homeOf, withoutVariables } from "../locate.ts";
import { mapping, textOf, type Values } from "../profile/inherit.ts";
import { shellWord } from "../quote.ts";
import { type Env, HarnessError } from "../types.ts";
import { CallOrder } from "./call-order.ts";
import { modelSettings, writeHome } from "./home.ts";
import { type CodexOptions, codexHome, findCodex } from "./locate.ts";
import { openSession } from "./session.ts";

/** Variables that a worker must not inherit: those of a Codex that started us, and those that move its records. */
const CALLER_STATE = /^CODEX_(THREAD_ID|SESSION_ID|SANDBOX\w*|SQLITE_HOME|ROLLOUT_\w+|EXEC_SERVER_\w+)$/;

/** Codex, through its app server, on the user's own login. It needs no profile. */
export function codexAdapter(options: CodexOptions): Adapter {
  return {
    login: () => login(options),
    missingLogin: () => missingLogin(options),
    modelFiles: () => [join(codexHome(options), "config.toml")],
    plan() {
      const { model, model_provider } = modelSettings(options);
      return { files: [], identity: { model: textOf(model), provider: textOf(model_provider) } };
    },
    async open({ title, toolPrefix, socket, tools, signal, spawn }) {
      const command = findCodex(options);
      if (!command) {
        const name = options.CODEX_COMMAND || "codex";
        throw new HarnessError(
          "not-installed",
          `Found no \`${name}\`. Install Codex, or set CODEX_COMMAND to its path.`,
        );
      }
      const missing = missingLogin(options);
      if (missing)
        throw new HarnessError("auth", `The Codex worker is not logged in: ${missing}. To log in, ${login(options)}.`);

      // From npm, Codex is a script for the `node` beside it, which a desktop client's PATH may lack.
      const PATH = [options.env.PATH, dirname(command)].filter(Boolean).join(delimiter);
      const env = { ...withoutVariables(options.env, CALLER_STATE), PATH };
      const models = await readCatalogue(command, { ...env, CODEX_HOME: codexHome(options) }, signal);
      const redirect = (scratch: string) => writeHome(scratch, options, models);
      const context = { title, toolPrefix, login: login(options), profile: codexHome(options), tools };
      const order = new CallOrder();
      const ordered = await order.listen(socket);
      try {
        const child = spawn({ command, args: ["app-server"], env, redirect }, ordered.socket);
        void child.exited.then(ordered.close);
        return await openSession(child, context, order, signal);
      } catch (error) {
        ordered.close();
        throw error;
      }
    },
  };
}

/** The models that this Codex knows. Reading them calls nobody. */
async function readCatalogue(command: string, env: Env, signal: AbortSignal): Promise<Values[]> {
  const { stdout, stderr, message } = await execa(command, ["debug", "models", "--bundled"], {
    env,
    extendEnv: false,
    cwd: tmpdir(),
    stdin: "ignore",
    cancelSignal: signal,
    reject: false,
  });
  signal.throwIfAborted();
  try {
    return JSON.parse(stdout).models;
  } catch {
    const said = excerpt(stderr || message || stdout, "end");
    throw new HarnessError(
      "crashed",
      `Codex did not list its models. Check that it runs by itself, and is up to date. It said: ${said}`,
    );
  }
}

/** A login in the system's keyring belongs to one home, so a worker's home cannot use it. */
function missingLogin(options: CodexOptions): string | undefined {
  const settings = modelSettings(options);
  const provider = textOf(settings.model_provider) || "openai";
  const needsLogin = provider === "openai" || mapping(mapping(settings.model_providers)[provider]).requires_openai_auth;
  const file = join(codexHome(options), "auth.json");
  if (!needsLogin || existsSync(file) || options.env.CODEX_ACCESS_TOKEN) return undefined;
  return `there is no ${file}, and a login in the system's keyring cannot be used (set cli_auth_credentials_store = "file")`;
}

function login(options: CodexOptions): string {
  const home = codexHome(options);
  const variable = home === join(homeOf(options), ".codex") ? "" : `CODEX_HOME=${shellWord(home)} `;
  return `run \`${variable}codex\`, sign in and use /model there`;
}
