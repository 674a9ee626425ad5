import { basename, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import {
  type Added,
  addedText,
  type Library,
  listText,
  pdfsAt,
  type Reread,
  rereadText,
  resultsText,
} from "@librarian/books";
import { DEFAULT_HITS, MAX_HITS } from "@librarian/books/limits";
import type { Command } from "commander";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { libraryOf } from "../features/books.ts";

export function addCommands(program: Command, cli: Cli): void {
  const open = (): Promise<Library> => cli.appOnExistingBundle().get(libraryOf);
  const group = program.command("books").description("add, list, search, reread and remove PDFs");

  group
    .command("add <path...>")
    .description("add PDFs, or all those in a folder and below it")
    .option("--shelf <name>", "the shelf to put them on")
    .action((paths: string[], { shelf }) => addAll(cli, paths, shelf));

  group
    .command("list")
    .description("list the books, the last added or read first")
    .option("--shelf <name>", "only this shelf")
    .action(async ({ shelf }) => {
      const library = await open();
      const found = await library.list(shelf);
      cli.print(found, listText(found));
    });

  group
    .command("search <words...>")
    .description("find pages")
    .option("--book <id>", "only this book")
    .option("--shelf <name>", "only this shelf")
    .option("-n, --limit <count>", `how many, at most ${MAX_HITS}`, wholeNumber(1), DEFAULT_HITS)
    .action(async (words: string[], { book: bookId, shelf, limit }) => {
      const library = await open();
      const results = await library.search({ query: await textOf(words), bookId, shelf, limit });
      cli.print(results, resultsText(results));
    });

  group
    .command("reread [id...]")
    .description("read books that an earlier version added again from their PDFs, keeping your corrections")
    .option("--pdf <path>", "where the PDF of one book is now")
    .action(async (ids: string[], { pdf }) => rereadAll(cli, await open(), ids, pdf));

  group
    .command("remove <id>")
    .description("take a book out of the library; its PDF is not touched")
    .action(async (id: string) => {
      const library = await open();
      const removed = await library.remove(id);
      const done = `Removed ${removed.book.id}. \`librarian undo ${removed.change}\` brings it back.`;
      cli.print(removed, [done, ...removed.warnings].join("\n"));
    });
}

/** Adds each PDF in turn. One that cannot be added is reported, and does not stop the others. */
async function addAll(cli: Cli, paths: string[], shelf: string | undefined): Promise<void> {
  const app = cli.app();
  const library = await app.get(libraryOf);
  const result = { added: [] as Added[], errors: [] as string[] };
  const fail = reportingTo(result.errors, cli);
  const files = paths.flatMap((path) => pdfsAt(resolve(app.cwd, path), fail));
  for (const [index, file] of files.entries()) {
    const name = `${files.length > 1 ? `[${index + 1}/${files.length}] ` : ""}${basename(file)}`;
    const progress = (done: number, total: number): void => cli.progress(`${name}: page ${done} of ${total}`);
    await library.add(file, { shelf, progress }).then((added) => {
      result.added.push(added);
      if (!cli.json) cli.print(added, addedText(added));
    }, fail);
  }
  if (cli.json) cli.print(result, "");
}

/** Reads the named books again, or all. One that cannot be read is reported, and does not stop the others. */
async function rereadAll(cli: Cli, library: Library, ids: string[], given: string | undefined): Promise<void> {
  if (given && ids.length !== 1) throw new UserError("--pdf names the file of one book. Give that book's id too.");
  const pdf = given && resolve(cli.app().cwd, given);
  const wanted = ids.length > 0 ? ids : (await library.list()).map(({ id }) => id);
  const result = { reread: [] as Reread[], errors: [] as string[] };
  const fail = reportingTo(result.errors, cli);
  for (const id of wanted) {
    const progress = (done: number, total: number): void => cli.progress(`${id}: page ${done} of ${total}`);
    await library.reread(id, { pdf, progress }).then((reread) => {
      result.reread.push(reread);
      if (!cli.json) cli.print(reread, rereadText(reread));
    }, fail);
  }
  if (cli.json || wanted.length === 0) cli.print(result, listText([]));
}

/** A handler that shows a user's mistake, adds it to `errors` and makes the command exit with 1. It throws anything else. */
function reportingTo(errors: string[], cli: Cli): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof UserError) || cli.signal.aborted) throw error;
    cli.clearProgress();
    cli.warn(`Error: ${error.message}`);
    errors.push(error.message);
    process.exitCode = 1;
  };
}
