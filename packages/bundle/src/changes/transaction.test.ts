import { describe, expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, writeFileSync } from "node:fs";
import { realDisk } from "@librarian/base/disk";
import { scratch, snapshot } from "../../../../test/support/scratch.ts";
import { changeOf, found, note, open, put, textAt } from "../bundle.fixture.ts";

const BEFORE = {
  "a.md": note("aardvark"),
  "old/b.md": note("badger"),
  "old/index.md": "# Fact\n\n* [b](b.md)\n",
  "index.md": "# Fact\n\n* [a](a.md)\n* [old](old/index.md)\n",
  "log.md": "# Log\n",
};
const EDITS = { "/a.md": note("antelope"), "/old/b.md": null, "/new/deep/c.md": note("camel") };

/** The real disk, but for the steps at which `fails(step, operation)` is true. A write that fails is torn. */
function faultyDisk(fails, code = "EIO") {
  const disk = { steps: 0 };
  for (const [name, operation] of Object.entries(realDisk)) {
    disk[name] = (...args) => {
      if (!fails(disk.steps++, name, args)) return operation(...args);
      if (name === "write" && !disk.torn) writeFileSync(args[0], args[1].slice(0, 5));
      disk.torn = true;
      throw Object.assign(new Error(`${code}: injected`), { code });
    };
  }
  return disk;
}

/** Runs the change on a new bundle. Returns its folder, and whether the commit was acknowledged. */
async function attempt(disk) {
  await using kb = open(BEFORE, { disk });
  await kb.inventory();
  const error = await put(kb, EDITS).then(
    () => undefined,
    (failure) => failure,
  );
  return { root: kb.root, error };
}

const operations = [];
const counting = faultyDisk((_step, name) => void operations.push(name));
const whole = snapshot((await attempt(counting)).root);
const absent = snapshot(scratch(BEFORE));
const STEPS = Array.from({ length: counting.steps }, (_, step) => step);
const LAST_RENAME = operations.lastIndexOf("rename");
/** After a crash nothing more reaches the disk. */
const crashAt = (at) => faultyDisk((step) => step >= at);

/** Files, index.md, log.md, history and search all tell the same story. */
async function expectSettled(root, acknowledged) {
  await using kb = open({}, { root });
  const hits = (await found(kb, "aardvark badger antelope camel")).sort();
  expect(snapshot(root)).toEqual(acknowledged ? whole : absent);
  expect(hits).toEqual(acknowledged ? ["/a.md", "/new/deep/c.md"] : ["/a.md", "/old/b.md"]);
  expect(await found(kb, "antelope")).toEqual(acknowledged ? ["/a.md"] : []);
  expect(kb.history()).toHaveLength(acknowledged ? 1 : 0);
  await put(kb, { "/next.md": note("still writable") });
}

test("the change under test takes many steps and touches every kind of file", () => {
  expect(STEPS.length).toBeGreaterThan(30);
  expect(Object.keys(whole)).toEqual([
    "/a.md",
    "/index.md",
    "/log.md",
    "/new/deep/c.md",
    "/new/deep/index.md",
    "/new/index.md",
  ]);
});

describe.each([
  ["a crash", crashAt],
  ["an I/O error", (at) => faultyDisk((step) => step === at)],
  ["a full disk", (at) => faultyDisk((step, name) => step >= at && /write|makeFolder|keep/.test(name), "ENOSPC")],
])("%s", (_fault, diskFor) => {
  test("at any step leaves the change whole or absent", async () => {
    const outcomes = new Set();
    for (const step of STEPS) {
      const { root, error } = await attempt(diskFor(step));
      // A change that died with its last file in place looks like one that was acknowledged, so it stays.
      const diedAtItsEnd = diskFor === crashAt && step > LAST_RENAME;
      await expectSettled(root, !error || diedAtItsEnd);
      outcomes.add(!error);
    }
    expect(outcomes.size).toBe(2);
  });
});

test("a full disk is named, and undone at once", async () => {
  const { root, error } = await attempt(faultyDisk((_step, name) => name === "write", "ENOSPC"));
  expect(error.message).toMatch(/Nothing was written.*is full/);
  expect(snapshot(root)).toEqual(absent);
});

/** A crash just before the file at `path` is replaced. */
function crashBefore(path) {
  let dead = false;
  return faultyDisk((_step, name, [from, to]) => {
    dead ||=
      (name === "rename" && [from, to].some((file) => file.endsWith(path))) ||
      (name === "remove" && from.endsWith(path));
    return dead;
  });
}

test("a crash at any step of recovery is recovered from too", async () => {
  for (let step = 0, settled = false; !settled; step++) {
    const { root } = await attempt(crashBefore(".jsonl"));
    await using recovering = open({}, { root, disk: crashAt(step) });
    settled = !(await recovering.recoverInterruptedCommit());
    await expectSettled(root, false);
    if (settled) expect(step).toBeGreaterThan(10);
  }
});

describe("a hand edit made since a crash", () => {
  test("is never overwritten, whatever the step and the file", async () => {
    for (const step of STEPS) {
      for (const path of ["/a.md", "/old/b.md", "/log.md"]) {
        const { root } = await attempt(crashAt(step));
        if (!existsSync(root + path)) continue;
        appendFileSync(root + path, "by hand\n");
        await using kb = open({}, { root });
        expect((await kb.inventory()).conflicts).toEqual([]);
        const files = snapshot(root);
        expect(files[path]).toEndWith("by hand\n");
        expect([whole, absent]).toContainEqual({ ...files, [path]: files[path].replace("by hand\n", "") });
      }
    }
  });

  test("that is in the way either way leaves both versions, and status says so", async () => {
    const { root } = await attempt(crashBefore("/c.md"));
    appendFileSync(`${root}/a.md`, "by hand\n");
    realDisk.makeFolder(`${root}/new/deep`);
    writeFileSync(`${root}/new/deep/c.md`, note("my own camel"));
    await using kb = open({}, { root });
    const { conflicts } = await kb.inventory();
    expect(conflicts).toEqual([expect.stringMatching(/^\/new\/deep\/c\.conflict-\w+\.md$/)]);
    expect([textAt(kb, "/new/deep/c.md"), textAt(kb, conflicts[0])]).toEqual([note("my own camel"), note("camel")]);
    expect(textAt(kb, "/a.md")).toBe(`${note("antelope")}by hand\n`);
  });
});

test("an edit made while a commit is being staged is not overwritten", async () => {
  const root = scratch(BEFORE);
  const editing = (_step, name, [, to]) =>
    void (name === "rename" && to.endsWith("journal.json") && appendFileSync(`${root}/old/b.md`, "x"));
  await using kb = open({}, { root, disk: faultyDisk(editing) });
  await expect(kb.commit(changeOf(kb, EDITS))).rejects.toThrow("/old/b.md changed in the meantime");
  expect(snapshot(root)).toEqual({ ...absent, "/old/b.md": `${note("badger")}x` });
});

describe("a copy of the bundle that holds the journal of a finished change", () => {
  const stage = "/.librarian/commit";

  /** A bundle after the change, with `commit/` as a backup saw it just before a step. */
  async function copiedAt(at) {
    const [root, copy] = [scratch(BEFORE), scratch()];
    const copying = (step) =>
      void (step === at && existsSync(root + stage) && cpSync(root + stage, copy, { recursive: true }));
    await using kb = open({}, { root, disk: faultyDisk(copying) });
    await put(kb, EDITS);
    cpSync(copy, root + stage, { recursive: true });
    return root;
  }

  test("loses nothing, whenever the journal was copied", async () => {
    for (const step of STEPS) await expectSettled(await copiedAt(step), true);
  });

  test("keeps a deleted file that was restored since", async () => {
    const journal = await Bun.file(`${await copiedAt(LAST_RENAME)}${stage}/journal.json`).text();
    const { root } = await attempt(realDisk);
    await using kb = open({}, { root });
    await put(kb, { "/old/b.md": BEFORE["old/b.md"] });
    const before = snapshot(root);
    writeFileSync(`${root}${stage}/journal.json`, journal);
    expect(await kb.recoverInterruptedCommit()).toBeUndefined();
    expect(snapshot(root)).toEqual(before);
  });

  test.each(["", '{"version":1,"id":"0', "{}"])(
    "is searched, and a write says what to do, if it is cut to %j",
    async (cut) => {
      const root = await copiedAt(LAST_RENAME);
      writeFileSync(`${root}${stage}/journal.json`, cut);
      await using kb = open({}, { root });
      expect(await found(kb, "camel")).toEqual(["/new/deep/c.md"]);
      expect(await kb.recoverInterruptedCommit()).toContain("cut off");
      await expect(put(kb, { "/x.md": "x" })).rejects.toThrow(`move ${root}${stage} out`);
      expect(snapshot(root)).toEqual(whole);
    },
  );
});
