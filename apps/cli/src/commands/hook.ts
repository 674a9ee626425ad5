import { messageOf, UserError } from "@librarian/base/errors";
import { HOOK_CLIENTS, type HookClient, printHookAnswer, readHookEvent } from "@librarian/clients/hook-events";
import { insideWorker } from "@librarian/harness/locate";
import { Argument, type Command } from "commander";
import type { Cli } from "../cli.ts";
import { answerEvent } from "../hooks/answer.ts";
import { warm } from "../hooks/warm.ts";

/** A hook that has no answer by now gives none. */
const DEADLINE_MS = 2000;
/** A larger event gets no answer. */
const MAX_EVENT_BYTES = 2 ** 20;

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("hook")
    .description("answer a client's hook event from standard input with stored notes; always exits 0")
    .addArgument(new Argument("<client>").choices(HOOK_CLIENTS))
    .action(async (client: HookClient) => {
      setTimeout(() => process.exit(0), DEADLINE_MS);
      try {
        const text = await answer(cli, client, await readEventText());
        if (text) await Bun.stdout.write(text);
      } catch (error) {
        cli.warn(`Librarian's hook says nothing: ${messageOf(error)}`);
      }
    });

  program.command("warm [folder]", { hidden: true }).action((folder?: string) => warm(cli.app(), folder));
}

async function answer(cli: Cli, client: HookClient, json: string): Promise<string> {
  const event = readHookEvent(json, process.cwd());
  if (!event) return "";
  const app = cli.app({ lenient: true });
  if (insideWorker(app.settings.env)) return "";
  const [problem] = app.settings.problems;
  if (problem) throw new UserError(problem.message);
  const text = await answerEvent(app, client, event);
  return text ? printHookAnswer(event, text) : "";
}

/** Reads to the end even of an event that is too large, so that the client's write does not fail. */
async function readEventText(): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of Bun.stdin.stream()) {
    bytes += chunk.length;
    if (bytes <= MAX_EVENT_BYTES) chunks.push(chunk);
  }
  return bytes <= MAX_EVENT_BYTES ? new TextDecoder().decode(Buffer.concat(chunks)) : "";
}
