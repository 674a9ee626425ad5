import { UserError } from "@librarian/base/errors";
import { ReadOnlyNotes } from "@librarian/bundle/read-only";
import { isMuted, setMuted } from "@librarian/memory/mute";
import { projectOf } from "@librarian/memory/project";
import {
  briefOf,
  type Candidate,
  forPrompt,
  type Item,
  type Listener,
  printBlock,
  recentInjections,
} from "@librarian/memory/recall";
import type { Command } from "commander";
import { textOf } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { lastConversation } from "../hooks/last-conversation.ts";
import { meaningOf } from "../meaning.ts";
import { notesAt } from "../team.ts";

const PROJECT = ["--project <name>", "the project that is meant (default: this Git repository)"] as const;
const MUTED = "Hooks are muted here, so they give nothing. See `librarian unmute` and LIBRARIAN_MUTE.";
const LISTED_CANDIDATES = 10;

export function addCommands(program: Command, cli: Cli): void {
  /** Opens the bundle as a hook does, but brings its index up to date first. Undefined when it is muted or missing. */
  async function listen(options: { project?: string; words?: boolean }): Promise<Listener | undefined> {
    const app = cli.appOnExistingBundle();
    const { BUNDLE_ROOT: root, LIBRARIAN_EXCLUDE: exclude, LIBRARIAN_HOME: home, HOME } = app.settings;
    if (isMuted(app.settings, app.cwd)) {
      cli.warn(MUTED);
      return undefined;
    }
    const notes = await notesAt(app, app.cwd);
    await notes.fingerprint();
    const meaning = options.words ? undefined : await app.get(meaningOf);
    const bundle = await app.get(async () =>
      ReadOnlyNotes.open({ root, exclude, meaning, home, checkout: notes.checkout }),
    );
    if (bundle?.hasIndex) return { bundle, project: options.project ?? projectOf(app.cwd, HOME) };
    cli.warn(`Hooks give nothing: ${root} does not exist yet, or cannot hold an index.`);
    return undefined;
  }

  /** Like a hook, it prints nothing when nothing is given. */
  function printGiven(text: string, items: Item[], candidates?: Candidate[]): void {
    if (text || cli.json) cli.print({ text, paths: items.map(({ path }) => path), candidates }, text);
  }

  async function printRecent(): Promise<void> {
    const { root } = await cli.appOnExistingBundle().kb();
    const injections = recentInjections(root);
    const lines = injections.map(
      ({ at, client, project = "no project", moment, paths }) =>
        `${at}  ${client}, ${project}, ${moment}: ${paths.join(", ")}`,
    );
    cli.print({ injections }, lines.join("\n") || "No hook has given a note yet.");
  }

  program
    .command("brief")
    .description("print what a conversation here is told at its start")
    .option(...PROJECT)
    .action(async (options) => {
      const listener = await listen(options);
      const app = cli.app();
      const last = listener && (await lastConversation(app, { folder: app.cwd, project: listener.project }));
      const { text = "", items = [] } = listener ? briefOf(listener, last) : {};
      printGiven(text, items);
    });

  program
    .command("recall [prompt...]")
    .description("print the notes that a prompt here would be given, and why; with no prompt, what hooks gave lately")
    .option("--words", "go by words alone, as a hook does until the embedding model is up")
    .option(...PROJECT)
    .action(async (words: string[], options) => {
      if (words.length === 0) return printRecent();
      const prompt = await textOf(words);
      const listener = await listen(options);
      const { items = [], candidates = [] } = listener ? await forPrompt(listener, prompt) : {};
      const text = items.length > 0 ? printBlock(items.map(({ printed }) => printed)) : "";
      printGiven(text, items, candidates);
      if (listener && !cli.json) cli.warn(printReasons(candidates));
    });

  program
    .command("mute")
    .description("have hooks say nothing in this project")
    .action(async () => {
      const { settings, cwd } = cli.app();
      const place = await setMuted(settings, cwd, true);
      cli.print({ muted: true, place }, `Muted ${place}: hooks say nothing here until \`librarian unmute\`.`);
    });

  program
    .command("unmute")
    .description("let hooks speak in this project again")
    .action(async () => {
      const { settings, cwd } = cli.app();
      const place = await setMuted(settings, cwd, false);
      if (isMuted(settings, cwd)) {
        const cause = settings.LIBRARIAN_MUTE ? "LIBRARIAN_MUTE is set. Unset it" : "a folder above it is. Unmute that";
        throw new UserError(`${place} is still muted, because ${cause}.`);
      }
      cli.print({ muted: false, place }, `Unmuted ${place}.`);
    });
}

function printReasons(candidates: Candidate[]): string {
  if (candidates.length === 0) return "Nothing is given: the prompt names nothing that a note here holds.";
  const listed = candidates.filter(({ chosen }, at) => chosen || at < LISTED_CANDIDATES);
  const lines = listed.map(({ path, score, shared, chosen, reason }) => {
    const words = shared.length > 0 ? `shares ${shared.slice(0, 6).join(", ")}` : "shares no word";
    return `${score.toFixed(2).padStart(5)}  ${path}: ${chosen ? "given" : "not given"}, as ${reason} (${words})`;
  });
  return lines.join("\n");
}
