import { expect, test } from "bun:test";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";
import { found, note, open, put } from "../bundle.fixture.ts";

const MAIN = `${import.meta.dir}/read-ahead-main.ts`;
const FILLER = "Words fill this line.\n\n";
const large = (word) => note(`${word}\n\n${FILLER.repeat(10_000)}`);

/** The real thread, but that it holds each reply back until `release` is called. */
function heldThread() {
  const folder = scratch({
    "held.ts": `
      import { existsSync, writeFileSync } from "node:fs";
      import { parentPort } from "node:worker_threads";
      const send = parentPort.postMessage.bind(parentPort);
      parentPort.postMessage = (reply) => {
        writeFileSync(import.meta.dir + "/read", "");
        while (!existsSync(import.meta.dir + "/released")) Bun.sleepSync(2);
        send(reply);
      };
      require(${JSON.stringify(MAIN)});`,
  });
  return {
    program: `${folder}/held.ts`,
    hasRead: () => eventually(() => existsSync(`${folder}/read`)),
    release: () => writeFileSync(`${folder}/released`, ""),
  };
}

test("an index that a second thread read equals one that it did not", async () => {
  const generated = "generated: {by: a/1, at: 2026-01-01T00:00:00Z}";
  const files = {
    "broken.md": "---\ntitle: a: b\n---\nword7 \ud83e\udda6",
    "latin.md": Buffer.from("caf\xe9", "latin1"),
  };
  for (let i = 0; i < 1100; i++) {
    const links = `[[n${(i * 7) % 1200}]] [x](/f${i % 3}/n${(i * 11) % 1100}.md)`;
    files[`f${i % 3}/n${i}.md`] = note(`word${i % 50} ${links}\n\n# More\n\n${FILLER.repeat(40)}`, generated);
  }
  const state = async (readAhead) => {
    await using kb = open(files, { readAhead });
    const { hits } = await kb.search({ text: "word7 cafe", limit: 40 });
    const ranked = hits.map(({ path, passage, score }) => [path, passage, score]);
    return { ranked, inventory: await kb.inventory(), links: await kb.links(), fingerprint: await kb.fingerprint() };
  };
  const thread = heldThread();
  const threaded = state(thread.program);
  await thread.hasRead();
  thread.release();
  const alone = await state(undefined);
  expect(alone.ranked).toHaveLength(24);
  expect(await threaded).toEqual(alone);
});

test("a long log.md starts no thread", async () => {
  const thread = heldThread();
  const log = `# Log\n\n## 2026-01-01\n\n${"* **Update**: Changed [A](/a.md).\n".repeat(10_000)}\nWe moved to otters.\n`;
  await using kb = open({ "a.md": note("apple"), "log.md": log }, { readAhead: thread.program });
  const { hits } = await kb.search({ text: "otters", limit: 1, withReserved: true });
  expect(hits.map(({ path }) => path)).toEqual(["/log.md"]);
});

test("searches are answered while a large concept is read, and find it once its commit returns", async () => {
  const thread = heldThread();
  await using kb = open({ "a.md": note("apple") }, { readAhead: thread.program, watch: true });
  await kb.inventory();
  const committing = put(kb, { "/book.md": large("apple") });
  await thread.hasRead();
  writeFiles(kb.root, { "b.md": note("apple") });
  await eventually(async () => Bun.deepEquals(await found(kb, "apple"), ["/a.md", "/b.md"]));
  thread.release();
  await committing;
  expect(await found(kb, "apple")).toContain("/book.md");
});

test("hand edits to the first files of a large commit are followed, though made while its last are indexed", async () => {
  const thread = heldThread();
  await using kb = open({ "f/a.md": note("a") }, { readAhead: thread.program, watch: true });
  await kb.inventory();
  // The first batch is small, and so is read without the thread. The book's batch waits for it.
  const small = Object.fromEntries(Array.from({ length: 250 }, (_, i) => [`/f/${i}.md`, note(`word${i}`)]));
  const committing = put(kb, { ...small, "/f/book.md": large("book") });
  await eventually(async () => (await found(kb, "word1")).length === 1);
  writeFiles(kb.root, { "f/0.md": note("pangolin") });
  rmSync(`${kb.root}/f/1.md`);
  writeFiles(kb.root, { "f/last.md": note("marker") });
  await eventually(async () => (await found(kb, "marker")).length === 1);
  thread.release();
  await committing;
  expect(await found(kb, "pangolin word0 word1")).toEqual(["/f/0.md"]);
  expect(await found(kb, "pangolin")).toEqual(["/f/0.md"]);
});

test("a file that changes after the thread has read it is indexed as it is now", async () => {
  const thread = heldThread();
  await using kb = open({ "a.md": large("apple"), "b.md": note("apple") }, { readAhead: thread.program });
  const first = kb.inventory();
  await thread.hasRead();
  writeFiles(kb.root, { "a.md": note("grape") });
  thread.release();
  await first;
  expect([await found(kb, "apple"), await found(kb, "grape")]).toEqual([["/b.md"], ["/a.md"]]);
});

test.each([
  ["is missing", undefined],
  ["throws", "throw new Error('broken')"],
  ["ends without a reply", "process.exit(0)"],
])("a thread whose program %s costs only time", async (_how, source) => {
  const readAhead = `${scratch(source ? { "thread.ts": source } : {})}/thread.ts`;
  await using kb = open({ "a.md": large("apple") }, { readAhead });
  expect(await found(kb, "apple")).toEqual(["/a.md"]);
});
