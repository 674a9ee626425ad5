import type { Library } from "@librarian/books";
import { hasBooks } from "@librarian/books/book-files";
import { booksToolset } from "@librarian/mcp/books";
import type { App, Service } from "../app.ts";
import type { Feature } from "../feature.ts";

export const libraryOf: Service<Library> = async (app) => {
  const [{ Library }, bundle] = await Promise.all([import("@librarian/books"), app.kb()]);
  return new Library({ bundle, extractor: readerOf(app), actor: app.actor, home: app.settings.HOME });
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
};

function readerOf(app: App): string[] {
  const { command, args } = app.installation.program("pdf-reader");
  return [command, ...args];
}
