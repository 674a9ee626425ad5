import { commandLine } from "../../../test/support/librarian.ts";
import { scratch } from "../../../test/support/scratch.ts";

export const TOKEN = "person-token";

/**
 * Runs `librarian web` on a free port, for `await using`. `api(method, path, body)` is signed in with `TOKEN`, and gives
 * {status, body}. `stop(signal)` gives the exit code.
 */
export async function startWeb(env, { command = commandLine(["web"]), token = TOKEN, cwd = scratch() } = {}) {
  const child = Bun.spawn(command, {
    env: { PORT: "0", ...(token !== null && { AUTH_TOKEN: token }), ...env },
    cwd,
    stderr: "pipe",
  });
  const errors = child.stderr.text();
  let output = "";
  for (const reader = child.stdout.getReader(); !output.includes("Dreams"); ) {
    const { value } = await reader.read();
    if (!value) throw new Error(`The service ended: ${await errors}`);
    output += Buffer.from(value);
  }
  const [url] = /http:\/\/[^/\s]+/.exec(output);
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return child.exited;
  };
  async function api(method, path, body, bearer = token) {
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const headers = bearer ? { Authorization: `Bearer ${bearer}` } : {};
    const response = await fetch(`${url}/api${path}`, { method, headers, body: text });
    return { status: response.status, body: await response.json() };
  }
  return { url, output, errors, api, stop, [Symbol.asyncDispose]: () => stop() };
}

/** The body that stages these files ({path: text}) as an import. */
export function importOf(files, strategy) {
  const concepts = Object.entries(files).map(([path, raw]) => ({ path, raw }));
  return { mode: "import", strategy, bundle: { schemaVersion: "librarian.bundle.v1", concepts } };
}
