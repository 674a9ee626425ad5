import { existsSync } from "node:fs";
import { plural } from "@librarian/base/text";
import { isRepoPath } from "@librarian/bundle/team";
import type { ConversationsStatus } from "@librarian/conversations";
import {
  add,
  addForTeam,
  followNotes,
  type Memory,
  maintain,
  query,
  type Reply,
  read,
  type Status,
  search,
  status,
  update,
  updateForTeam,
} from "@librarian/memory";
import { projectOf } from "@librarian/memory/project";
import { type NoteUsage, noteUsage } from "@librarian/memory/recall";
import type { Command } from "commander";
import type { App } from "../app.ts";
import { repeated, textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { conversationsOf } from "../conversations.ts";
import { askToKeepSecrets, KEEP_SECRETS } from "../keep-secrets.ts";
import { memoryAt } from "../team.ts";

const PROJECT = ["--project <name>", "the project that is meant (default: this Git repository)"] as const;
const NO_WAIT = ["--no-wait", "only save it in the inbox"] as const;

interface Opened {
  app: App;
  memory: Memory;
  project?: string;
}

export function addCommands(program: Command, cli: Cli): void {
  const waiting = { signal: cli.signal, onProgress: cli.progress };

  async function open(options: { project?: string } = {}, app = cli.appOnExistingBundle()): Promise<Opened> {
    const project = options.project ?? projectOf(app.cwd, app.settings.HOME);
    return { app, memory: await memoryAt(app, app.cwd), project };
  }

  /** Prints the reply to a write, then waits for the filing of any notes that were left behind earlier. */
  async function report(reply: Reply, memory: Memory): Promise<void> {
    cli.print(reply, reply.text);
    if (memory.jobs.running > 0) cli.progress("Checking the inbox for earlier notes");
    await memory.jobs.idle();
    await memory.kb.saveOverview();
  }

  program
    .command("query <question...>")
    .description("answer a question from the memory, with citations")
    .option(...PROJECT)
    .action(async (words: string[], options) => {
      const { memory, project } = await open(options);
      const reply = await query(memory, { question: await textOf(words), project }, waiting);
      cli.print(reply, reply.text);
    });

  program
    .command("add <content...>")
    .description("remember something (- reads standard input)")
    .option("--path <path>", "where it might be filed")
    .option("--team", "write it to this repository's notes instead of your own")
    .option("--source <source>", "a file, concept or URL that it comes from (repeatable)", repeated)
    .option("--replaces <path>", "a concept that it makes outdated (repeatable)", repeated)
    .option(...PROJECT)
    .option(...NO_WAIT)
    .option(...KEEP_SECRETS)
    .action(async (words: string[], { path: suggestedPath, source: sources, replaces, wait, ...options }) => {
      const { app, memory, project } = await open(options, cli.app());
      const folders = { cwd: app.cwd, home: app.settings.HOME, anywhere: true };
      const content = await textOf(words);
      const keepSecrets = options.keepSecrets ?? (await askToKeepSecrets(cli, content));
      const addition = {
        content,
        suggestedPath,
        sources,
        replaces,
        folders,
        project,
        wait,
        keepSecrets,
        byPerson: true,
      };
      await report(await (options.team ? addForTeam : add)(memory, addition, waiting), memory);
    });

  program
    .command("update [instruction...]")
    .description("correct the memory by an instruction, or exactly with --path, --old and --new")
    .option("--path <path>", "the concept to correct")
    .option("--old <text>", "text that occurs once in it")
    .option("--new <text>", "what replaces that text")
    .option("--confirm", "it is still true: clear its stale mark")
    .option("--deprecate", "it is no longer true")
    .option(...PROJECT)
    .option(...NO_WAIT)
    .option(...KEEP_SECRETS)
    .action(async (words: string[], options) => {
      const { memory, project } = await open(options);
      const instruction = await textOf(words);
      const before = options.path && options.new ? memory.notes.read(options.path)?.text : undefined;
      const keepSecrets = options.keepSecrets ?? (await askToKeepSecrets(cli, options.new ?? instruction, before));
      const request = { ...options, instruction, project, workingProject: project, keepSecrets, byPerson: true };
      await report(await (isRepoPath(options.path ?? "") ? updateForTeam : update)(memory, request, waiting), memory);
    });

  program
    .command("search [words...]")
    .description("find passages, with no model")
    .option("-n, --limit <count>", "how many", wholeNumber(1), 8)
    .option("--type <type>", "only this type")
    .option("--tag <tag>", "only with this tag (repeatable)", repeated)
    .option("--folder <folder>", "only in this folder")
    .option("--since <day>", "only notes dated this day or later, such as 2026-03-31")
    .option("--until <day>", "only notes dated this day or earlier")
    .option("--only-project", "only this project's notes and global ones")
    .option(...PROJECT)
    .action(async (words: string[], { tag: tags, ...options }) => {
      const { memory, project } = await open(options);
      const anyOwner = options.project !== undefined;
      const reply = await search(memory.notes, { ...options, query: await textOf(words), tags, project, anyOwner });
      cli.print(reply, reply.text);
    });

  program
    .command("read <path>")
    .description("print a concept, or a turn of a past conversation, a page at a time")
    .option("--heading <heading>", "only this section")
    .option("--offset <characters>", "where to continue", wholeNumber(0))
    .action(async (path: string, options) => {
      if (path.startsWith("conversation:")) {
        const conversations = await cli.app().get(conversationsOf);
        const reply = await conversations.read(path, options.offset);
        return cli.print(reply, reply.text);
      }
      const { memory } = await open();
      const reply = await read(memory.notes, { path, ...options, asItIs: true });
      cli.print(reply, reply.text);
    });

  program
    .command("status")
    .description("show the memory's size and health")
    .option("--all", "list every finding, not the first ten of each kind")
    .action(async ({ all }) => {
      const { app, memory } = await open();
      const listed = all ? Number.POSITIVE_INFINITY : undefined;
      const conversations = await app.get(conversationsOf);
      const result = { ...(await status(memory, listed)), conversations: await conversations.status(listed) };
      if (all) followNotes(memory.kb);
      const usage = all ? noteUsage(memory.kb.root).filter(({ path }) => existsSync(memory.kb.root + path)) : undefined;
      cli.print({ ...result, usage }, printStatus(result) + printUsage(usage));
    });

  program
    .command("maintain")
    .description("file waiting notes, mend broken links and link orphans")
    .action(async () => {
      const { memory } = await open();
      const reply = await maintain(memory, waiting);
      await report(reply, memory);
      if (reply.error) process.exitCode = 1;
    });
}

function printUsage(usage: NoteUsage[] = []): string {
  const lines = usage.map(({ path, given, read }) => `${path}: given ${given}, read ${read}`);
  return lines.length > 0 ? `\n\nGiven by hooks, and read by agents:\n  ${lines.join("\n  ")}` : "";
}

function printStatus({
  graph,
  background,
  errors,
  errorCount,
  details,
  pendingProposal,
  otherProposals = [],
  ...status
}: Status & { conversations?: ConversationsStatus }): string {
  const more = errorCount > errors.length ? [`and ${errorCount - errors.length} more (--all)`] : [];
  const findings = {
    "Not as OKF requires": [...errors.map(({ path, line, message }) => `${path}:${line}: ${message}`), ...more],
    Conflicts: details.conflicts,
    "Possibly stale": details.stale,
    Warnings: details.warnings,
    "Broken links": details.brokenLinks,
    Orphans: details.orphans,
    "Not yet filed": details.inbox,
    "Ignored by Git, so other clones do not get them": details.ignoredByGit,
    "Waiting for review in the web UI": pendingProposal && [
      `${pendingProposal.id}: ${pendingProposal.summary}`,
      ...otherProposals,
    ],
    Repository: status.teamProblem && [status.teamProblem],
    "Transcripts that were skipped": status.conversations?.problems,
    Interrupted: status.interrupted && [status.interrupted],
  };
  const sections = Object.entries(findings).flatMap(([title, items]) =>
    Array.isArray(items) && items.length > 0 ? [`\n${title}:\n  ${items.join("\n  ")}`] : [],
  );
  const size = `${plural(status.concepts, "concept")}, ${plural(status.directories, "folder")}, ${plural(graph.links, "link")}`;
  return [
    `${status.bundle}: ${size}`,
    ...(status.teamNotes ? [`Team notes: ${status.teamNotes} (\`librarian check\` checks them)`] : []),
    `Backend: ${status.backend}`,
    `Background turns today: ${background.used} of ${background.limit}. ${background.paused ?? ""}`.trim(),
    ...printConversations(status.conversations),
    ...printLearning(status.learning),
    ...(sections.length ? sections : ["No problems."]),
  ].join("\n");
}

function printConversations(status?: ConversationsStatus): string[] {
  if (!status) return [];
  const unread = status.upToDate ? "" : " More is unread: `librarian conversations search` reads it.";
  return [`Conversations: ${plural(status.turns, "turn")} from ${plural(status.transcripts, "transcript")}.${unread}`];
}

function printLearning(cost: Status["learning"]): string[] {
  if (!cost) return [];
  const price = cost.dollars > 0 ? `, $${cost.dollars.toFixed(2)}` : "";
  return [
    `Learning has cost ${plural(cost.turns, "turn")} (${cost.turnsToday} today), ${plural(cost.tokens, "token")}${price}.`,
  ];
}
