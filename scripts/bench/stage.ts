import { join } from "node:path";
import { type Backend, type Command, createLauncher } from "@librarian/harness";
import { timed } from "./figure.ts";
import { repoRoot } from "./install.ts";
import type { Entrant } from "./measure.ts";
import type { Launch } from "./types.ts";

/** What the model answers unless it is given another script. */
export const ANSWER = "The scripted answer.";

interface Model extends Disposable {
  requests: unknown[];
  script: unknown;
}

/** What the benchmark borrows from the tests, which carry no types: the scripted model and the real harnesses. */
interface TestSupport {
  startModel(script: () => string): Model;
  sizeOf(request: unknown): number;
  allHarnesses: { backend: Backend; env(model: Model, home: string): Record<string, string> }[];
  serveRun(): Disposable & { socket: string; tools: string[] };
  relay: Command;
  removeScratchFolders(): void;
}

/** A harness and a scripted model, set up in the HOME of Librarian's entrant. */
export async function setStage({ server }: Entrant, name: string) {
  const files = [
    "test/support/model.ts",
    "test/support/harnesses.ts",
    "test/support/scratch.ts",
    "packages/harness/src/run.fixture.ts",
  ];
  const support: TestSupport = Object.assign(
    {},
    ...(await Promise.all(files.map((file) => import(join(repoRoot, file))))),
  );
  const harness = support.allHarnesses.find(({ backend }) => backend === name);
  if (!harness) throw new Error(`there is no harness ${name}`);
  const { backend } = harness;
  const model = support.startModel(() => ANSWER);
  const env = { ...server.env, ...harness.env(model, server.env.HOME ?? ""), LIBRARIAN_AGENT_BACKEND: backend };
  // A HOME of its own, because a worker profile names one relay.
  const bareEnv = harness.env(model, `${server.env.HOME}-bare`);
  return {
    model,
    sizeOf: support.sizeOf,
    server: ({ waitingWorker }: { waitingWorker: boolean }): Launch => ({
      command: server.command,
      env: { ...env, ...(waitingWorker ? {} : { LIBRARIAN_SPARE_WORKER: "0" }) },
    }),
    async bareTurn(): Promise<number> {
      using tools = support.serveRun();
      const [worker, startMs] = await timed(() =>
        createLauncher({ backend, env: bareEnv, relay: support.relay }).start(tools),
      );
      try {
        return startMs + (await timed(() => worker.prompt("Say anything.")))[1];
      } finally {
        await worker.close();
      }
    },
    [Symbol.dispose](): void {
      model[Symbol.dispose]();
      support.removeScratchFolders();
    },
  };
}
