import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Added, Library } from "@librarian/books";
import { hasBooks } from "@librarian/books/book-files";
import { DEFAULT_HITS, MAX_HITS } from "@librarian/books/limits";
import { booksToolset } from "@librarian/mcp/books";
import type { App, Service } from "../app.ts";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import type { Feature } from "../feature.ts";

const libraryOf: Service<Library> = async (app) => {
  const [{ Library }, bundle] = await Promise.all([import("@librarian/books"), app.kb()]);
  return new Library({ bundle, extractor: readerOf(app), actor: app.actor });
};

export const books: Feature = {
  toolset(app) {
    // One listing asks once for each tool, and one look at the disk serves them all.
    let found: boolean | undefined;
    const lookOnce = (): boolean => {
      queueMicrotask(() => {
        found = undefined;
      });
      found ??= hasBooks(app.settings.BUNDLE_ROOT);
      return found;
    };
    return booksToolset({
      open: () => app.get(libraryOf),
      jobs: async () => (await app.memory()).jobs,
      hasBooks: lookOnce,
    });
  },

  routes: async (app) => (await import("@librarian/web/routes/books")).bookRoutes(() => app.get(libraryOf)),

  async checks(app) {
    const { checkBooks, checkReader } = await import("@librarian/books");
    return [await checkReader(readerOf(app)), checkBooks(app.settings.BUNDLE_ROOT)];
  },

  commands(program, cli) {
    const open = (): Promise<[Library, typeof import("@librarian/books")]> => {
      const app = cli.app();
      if (program.opts().bundle && !existsSync(app.settings.BUNDLE_ROOT)) {
        throw new UserError(`There is no folder ${app.settings.BUNDLE_ROOT}. Check --bundle.`, "not-found");
      }
      return Promise.all([app.get(libraryOf), import("@librarian/books")]);
    };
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
        const [library, { listText }] = await open();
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
        const [library, { resultsText }] = await open();
        const results = await library.search({ query: await textOf(words), bookId, shelf, limit });
        cli.print(results, resultsText(results));
      });

    group
      .command("remove <id>")
      .description("take a book out of the library; its PDF is not touched")
      .action(async (id: string) => {
        const [library] = await open();
        const removed = await library.remove(id);
        const done = `Removed ${removed.book.id}. \`librarian undo ${removed.change}\` brings it back.`;
        cli.print(removed, [done, ...removed.warnings].join("\n"));
      });
  },
};

/** Adds each PDF in turn. One that cannot be added is reported, and does not stop the others. */
async function addAll(cli: Cli, paths: string[], shelf: string | undefined): Promise<void> {
  const app = cli.app();
  const [library, { addedText, pdfsAt }] = await Promise.all([app.get(libraryOf), import("@librarian/books")]);
  const result = { added: [] as Added[], errors: [] as string[] };
  const fail = (error: unknown): void => {
    if (!(error instanceof UserError) || cli.signal.aborted) throw error;
    cli.clearProgress();
    console.error(`Error: ${error.message}`);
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

function readerOf(app: App): string[] {
  const { command, args } = app.installation.program("pdf-reader");
  return [command, ...args];
}
