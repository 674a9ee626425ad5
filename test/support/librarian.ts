import { join } from "node:path";
import { lock } from "@librarian/base/lock";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { run } from "./command.ts";
import { minimalEnv, repoRoot, scratch } from "./scratch.ts";

const FLAGS = ["--no-env-file", "--config=/dev/null", "--no-install"];

await buildIfStale();

/** The launcher does the building. Test processes take turns, so that only the first one builds. */
async function buildIfStale() {
  const release = await lock(join(repoRoot, "node_modules/.test-build.lock"));
  try {
    const env = { ...process.env, BUN_COMMAND: process.execPath };
    const { code, stderr } = await run([join(repoRoot, "scripts/librarian"), "--version"], { env, cwd: repoRoot });
    if (code !== 0) throw new Error(stderr);
  } finally {
    release();
  }
}

/** The command line of the built `librarian`, which is what users run, and starts faster than the source. */
export function commandLine(args) {
  return [process.execPath, ...FLAGS, join(repoRoot, "dist/librarian.js"), ...args];
}

/** An environment with no harness and the bundle at `bundle`. */
export function offlineEnv(bundle, extra = {}) {
  return minimalEnv({ BUNDLE_ROOT: bundle, LIBRARIAN_AGENT_BACKEND: "none", ...extra });
}

/** Runs a command to its end: {code, stdout, stderr, json()}. */
export async function librarian(args, { env, cwd = scratch(), stdin = "" }) {
  const child = Bun.spawn(commandLine(args), { env, cwd, stdin: new Blob([stdin]), stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
}

/**
 * A real MCP client on `librarian mcp`, for `await using`. `sdk` is 2 or 1; `options` go to the client.
 * `call(name, args)` gives the result's text, and throws when it has `isError`.
 */
export async function connect({ env, cwd = scratch(), sdk = 2, options = {}, before = (_client) => {} }) {
  const [command, ...args] = commandLine(["mcp"]);
  const transport = new (sdk === 2 ? StdioClientTransport : TransportV1)({ command, args, env, cwd });
  const client = new (sdk === 2 ? Client : ClientV1)({ name: `test-sdk-${sdk}`, version: "1" }, options);
  before(client);
  await client.connect(transport);
  return {
    client,
    pid: transport.pid,
    async call(name, args = {}, requestOptions = {}) {
      const request = [{ name, arguments: args }, ...(sdk === 2 ? [] : [undefined])];
      const result = await client.callTool(...request, { timeout: 280_000, ...requestOptions });
      const text = result.content.map((part) => part.text).join("\n");
      if (result.isError) throw new Error(text);
      return text;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
