import { basename, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import { type Added, addedText, type Library, listText, pdfsAt, resultsText } from "@librarian/books";
import { DEFAULT_HITS, MAX_HITS } from "@librarian/books/limits";
import type { Command } from "commander";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { libraryOf } from "../features/books.ts";

export function addCommands(program: Command, cli: Cli): void {
  const open = (): Promise<Library> => cli.appOnExistingBundle().get(libraryOf);
  const group = program.command("books").description("add, list, search and remove PDFs");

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
  const fail = (error: unknown): void => {
    if (!(error instanceof UserError) || cli.signal.aborted) throw error;
    cli.clearProgress();
    cli.warn(`Error: ${error.message}`);
    result.errors.push(error.message);
    process.exitCode = 1;
  };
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
