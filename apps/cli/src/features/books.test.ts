import { expect, test } from "bun:test";
import { join } from "node:path";
import { LOCKS, pdfFile } from "../../../../packages/books/src/library.fixture.ts";
import { at, pdfOf } from "../../../../packages/books/src/pdf.fixture.ts";
import { connect, librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { eventually, scratch } from "../../../../test/support/scratch.ts";

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

test("a client sees one book tool, adds a book, is told of the other four, and uses them", async () => {
  let changes = 0;
  await using server = await connect({
    env: offlineEnv(join(scratch(), "new")),
    before: (client) => client.setNotificationHandler("notifications/tools/list_changed", () => void changes++),
  });
  const bookTools = async () =>
    (await server.client.listTools()).tools.filter(({ name }) => /_(books?|library|pages)(_|$)/.test(name));
  const [add, ...others] = await bookTools();
  expect([add.name, others]).toEqual(["librarian_add_book", []]);
  expect(bytesOf(add)).toBeLessThanOrEqual(600);

  const progress = [];
  const onprogress = ({ message }) => progress.push(message);
  const added = await server.call(
    "librarian_add_book",
    { path: pdfFile("locks.pdf", LOCKS), shelf: "trades" },
    { onprogress },
  );
  expect(added).toMatch(/book_id: locks\nNo text on page 2.*\nSearch is by words alone\.$/);
  expect(progress).toContain("Read 2 of 4 pages");
  await eventually(() => changes > 0);
  expect(await bookTools()).toHaveLength(5);
  expect(bytesOf(await bookTools())).toBeLessThanOrEqual(2300);

  expect(await server.call("librarian_list_books")).toContain(
    "locks: The Lock Book (locks.pdf), 4 pages, 2 chapters, shelf trades",
  );
  expect(await server.call("librarian_search_library", { query: "stump?", book_id: "locks" })).toStartWith(
    "1. locks p.4\n   printed page 129",
  );
  expect(await server.call("librarian_book_contents", { book_id: "locks", depth: 2 })).toContain("Gates: p.4");
  expect(await server.call("librarian_read_pages", { book_id: "locks", page: 3, until: 4 })).toContain(
    "for the stump.",
  );
  expect(await server.call("librarian_read_pages", { book_id: "keys", page: 1 })).toStartWith(
    "Error: There is no book",
  );
  expect(await server.call("librarian_add_book", { path: "locks.pdf" })).toStartWith("Error:");
  expect(await server.call("memory_query", { question: "What is the gate for?" })).toMatch(
    /\/books\/locks\.md.*Page 4 \(printed 129\)/s,
  );

  // A poster: one page that is larger than any result may be.
  const lines = Array.from({ length: 700 }, (_, row) => at(20, 12 * row, `line ${row} ${"of many words ".repeat(5)}`));
  await server.call("librarian_add_book", {
    path: pdfFile("poster.pdf", [lines], { page: "/MediaBox [0 -7800 612 812]" }),
  });
  const first = await server.call("librarian_read_pages", { book_id: "poster", page: 1 });
  const offset = Number(/Continue with offset (\d+)/.exec(first)[1]);
  expect(await server.call("librarian_read_pages", { book_id: "poster", page: 1, offset })).toContain("line 699 ");
});

test("an add that outlasts the wait goes on, other calls are answered, and the same call collects it", async () => {
  await using server = await connect({ env: offlineEnv(scratch(), { LIBRARIAN_WAIT: "1ms" }), sdk: 1 });
  const args = { path: pdfFile("long.pdf", Array(1000).fill("A page of a long book")) };
  expect(await server.call("librarian_add_book", args)).toStartWith("Still adding");
  expect(await server.call("librarian_list_books")).toContain("The library is empty");
  const outcome = await eventually(async () => {
    const text = await server.call("librarian_add_book", args);
    return !text.startsWith("Still adding") && text;
  });
  expect(outcome).toStartWith("Added long.pdf, 1,000 pages");
});

test("the commands add a folder past a bad file, list, search and remove", async () => {
  const cwd = scratch({
    "pdfs/a-broken.pdf": "%PDF-1.4 and no more",
    "pdfs/locks.pdf": LOCKS,
    "pdfs/more/keys.pdf": pdfOf(["A skeleton key"]),
  });
  const env = offlineEnv(scratch());
  const books = (...args) => librarian(["books", ...args], { env, cwd });

  const added = await books("add", "pdfs", "--shelf", "trades");
  expect(added).toMatchObject({ code: 1, stderr: expect.stringContaining("a-broken.pdf is damaged") });
  expect(added.stdout.match(/book_id: \w+/g)).toEqual(["book_id: locks", "book_id: keys"]);
  expect((await books("search", "skeleton", "key", "--shelf", "trades", "-n", "1")).stdout).toStartWith(
    "1. keys p.1\n",
  );
  expect((await books("remove", "keys")).stdout).toContain("librarian undo");
  expect((await books("list", "--json")).json()).toMatchObject([{ id: "locks", pages: 4, shelf: "trades" }]);
});
