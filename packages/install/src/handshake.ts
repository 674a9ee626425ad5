import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { plural } from "@librarian/base/text";
import { type Command, createLauncher, HarnessError, type Worker } from "@librarian/harness";
import { BACKENDS, backendTitles } from "@librarian/harness/backends";
import { listTools, ServerError } from "@librarian/net/mcp";
import { PRIVATE_TOOLS, servePrivateTools } from "@librarian/okf-mcp";
import { defaultBackend } from "./components/list.ts";
import { adapterOf, harnessOptions } from "./harnesses.ts";
import type { Installation } from "./types.ts";

const HANDSHAKE_MS = 30_000;
const LIVE_TURN_MS = 120_000;
const MEMORY_TOOLS = ["query", "add", "update", "status", "maintain", "search", "read"].map((name) => `memory_${name}`);

/** Starts both built servers as their clients do, and lists their tools. Neither gets the user's bundle or a harness. */
export async function handshakeChecks({ server, relay, shell }: Installation): Promise<Check[]> {
  const scratch = mkdtempSync(join(tmpdir(), "librarian-doctor-"));
  const run = await servePrivateTools();

  async function handshake(
    name: string,
    launch: Command,
    env: Record<string, string>,
    tools: string[],
  ): Promise<Check> {
    const remedy = "Run `librarian integrate`, which builds again. If that does not help, install Librarian again.";
    try {
      const connection = { transport: "stdio" as const, ...launch, env, cwd: scratch };
      const listed = (await listTools(connection, { timeoutMs: HANDSHAKE_MS, environment: shell })).tools;
      const missing = tools.filter((tool) => !listed.some(({ name }) => name === tool));
      if (missing.length > 0) return { name, status: "fail", detail: `does not list ${missing.join(", ")}`, remedy };
      return { name, status: "ok", detail: `answers an MCP handshake with ${plural(listed.length, "tool")}` };
    } catch (error) {
      if (error instanceof ServerError) return { name, status: "fail", detail: error.message, remedy };
      throw error;
    }
  }

  try {
    return await Promise.all([
      handshake("Public server", server, { HOME: scratch, LIBRARIAN_AGENT_BACKEND: "none" }, MEMORY_TOOLS),
      handshake("Private server", relay, { LIBRARIAN_RUN: run.socket }, PRIVATE_TOOLS),
    ]);
  } finally {
    run.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** One real turn of the default backend's worker. It costs one model request, and has no bundle to reach. */
export async function liveCheck(installation: Installation): Promise<Check> {
  const name = "Live turn";
  const backend = defaultBackend(installation);
  if (!backend) {
    return {
      name,
      status: "fail",
      detail: "there is no backend to run it",
      remedy: `Install ${backendTitles("or")}, then run \`librarian setup\`.`,
    };
  }
  const harness = createLauncher(harnessOptions(installation, backend));
  const run = await servePrivateTools();
  const started = performance.now();
  let worker: Worker | undefined;
  try {
    worker = await harness.start({ socket: run.socket, tools: PRIVATE_TOOLS });
    await worker.prompt("This is a test of the connection. Call no tool, and reply: ready", {
      timeoutMs: LIVE_TURN_MS,
    });
    const seconds = ((performance.now() - started) / 1000).toFixed(1);
    return { name, status: "ok", detail: `a worker of ${BACKENDS[backend].title} answered in ${seconds} s` };
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    const remedy = `Check that ${BACKENDS[backend].title} answers by itself. To give the worker a model or a login, ${adapterOf(installation, backend).login()}.`;
    return { name, status: "fail", detail: error.message, remedy };
  } finally {
    await worker?.close();
    run.close();
  }
}
