import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { realDisk } from "@librarian/base/disk";
import { sha256 } from "@librarian/base/hash";
import { minimalEnv, scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { purge } from "../forgetting/index.ts";
import { KnowledgeBase, undo } from "../index.ts";
import {
  approveProposal,
  changedPaths,
  listProposals,
  pendingProposal,
  propose,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "./index.ts";

const note = (title, body = "Text.") => `---\ntype: Fact\ntitle: ${title}\n---\n\n${body}\n`;
const FILES = {
  "index.md": "# Mine\n\nProse.\n\n* [Bee](b.md) - in my words\n* [Ay](a.md) - also mine\n",
  "a.md": `\uFEFF${note("A", "one\ntwo\nthree\nfour\nfive").replaceAll("\n", "\r\n")}`,
  "b.md": Buffer.from(note("B", "café"), "latin1"),
};
const withoutLog = (root) => ({ ...snapshot(root), "/log.md": "" });

function plan(kb) {
  const [a, b] = [kb.readFile("/a.md"), kb.readFile("/b.md")];
  const edits = [
    { path: "/new/c.md", before: null, after: Buffer.from(note("C")) },
    { path: "/b.md", before: b, after: null, summary: "Merged into A" },
    { path: "/a.md", before: a, after: Buffer.from(a.toString().replace("five", "five, café")) },
  ];
  return { kind: "dream", instruction: "Tidy", summary: "Merged B into A", reasons: ["Alike"], edits };
}

async function pending() {
  const kb = new KnowledgeBase({ root: scratch(FILES) });
  const before = snapshot(kb.root);
  const proposal = await propose(kb, plan(kb));
  const file = `${kb.root}/.librarian/dream-proposals/${proposal.id}.json`;
  return { kb, before, proposal, id: proposal.id, file };
}

function rewrite(file, change) {
  const stored = JSON.parse(readFileSync(file, "utf8"));
  change(stored);
  writeFileSync(file, JSON.stringify(stored, null, 2));
}

test("a proposal is plain JSON with exact versions, and changes no live file", async () => {
  const { kb, before, id, file } = await pending();
  expect(snapshot(kb.root)).toEqual(before);
  expect(id).toMatch(/^\d{13}-[0-9a-f-]{36}$/);
  const stored = JSON.parse(readFileSync(file, "utf8"));
  expect(stored).toMatchObject({ version: 2, id, status: "pending", reasons: ["Alike"] });
  expect(stored.edits).toMatchObject([
    { path: "/a.md", action: "update", before: FILES["a.md"], beforeHash: sha256(FILES["a.md"]), applied: null },
    { path: "/b.md", action: "delete", encoding: "base64", before: FILES["b.md"].toString("base64"), after: null },
    { path: "/new/c.md", action: "create", before: null, beforeHash: null, afterHash: sha256(note("C")) },
  ]);
  expect(pendingProposal(kb.root)).toMatchObject({ id, paths: ["/a.md", "/b.md", "/new/c.md"] });
});

test("edits that change nothing make no proposal", async () => {
  const kb = new KnowledgeBase({ root: scratch(FILES) });
  const a = kb.readFile("/a.md");
  expect(await propose(kb, { ...plan(kb), edits: [{ path: "/a.md", before: a, after: a }] })).toBeUndefined();
  expect(await listProposals(kb)).toEqual([]);
});

test("an edit made while the plan was drawn up is merged in, or refuses it", async () => {
  const kb = new KnowledgeBase({ root: scratch(FILES) });
  const drawn = plan(kb);
  writeFiles(kb.root, { "a.md": FILES["a.md"].replace("five", "six") });
  await expect(propose(kb, drawn)).rejects.toThrow("/a.md changed");
  writeFiles(kb.root, { "a.md": FILES["a.md"].replace("one", "uno") });
  expect((await propose(kb, drawn)).edits[0].after).toMatch(/uno.*five, café/s);
});

test("of four processes that propose a dream at once one succeeds, and the refusals name it", async () => {
  const root = scratch(FILES);
  const script = `
    import { KnowledgeBase } from "${import.meta.dir}/../index.ts";
    import { propose } from "${import.meta.dir}/index.ts";
    const edits = [{ path: "/" + process.pid + ".md", before: null, after: Buffer.from("x") }];
    const made = propose(new KnowledgeBase({ root: "${root}" }), { kind: "dream", instruction: "", summary: "", edits });
    console.log(await made.then(() => "made", (error) => error.message));`;
  const run = () => Bun.spawn([process.execPath, "-e", script], { env: minimalEnv() }).stdout.text();
  const replies = await Promise.all([run(), run(), run(), run()]);
  expect(replies.filter((reply) => reply === "made\n")).toHaveLength(1);
  expect(replies.filter((reply) => reply.includes(pendingProposal(root).id))).toHaveLength(3);
});

test("approval writes the reviewed bytes, and rollback restores every byte, the index too", async () => {
  const { kb, before, proposal, id } = await pending();
  const applied = await approveProposal(kb, id, "human:t", proposal.digest);
  expect(kb.readFile("/a.md").toString()).toBe(proposal.edits[0].after);
  expect(kb.read("/b.md")).toBeNull();
  expect(snapshot(kb.root)["/index.md"]).not.toContain("Bee");
  expect(applied.edits[0]).toMatchObject({
    applied: proposal.edits[0].after,
    appliedHash: proposal.edits[0].afterHash,
  });
  expect(pendingProposal(kb.root)).toBeUndefined();
  await expect(approveProposal(kb, id, "human:t")).rejects.toThrow("is applied, not pending");
  await expect(undo(kb, kb.history()[0].id, "human:t")).rejects.toThrow("web UI");

  expect((await rollBackProposal(kb, id, "human:t")).status).toBe("rolled_back");
  expect(withoutLog(kb.root)).toEqual({ ...before, "/log.md": "" });
  expect(kb.log()[0].text).toContain("Roll back: Merged B into A");
  await expect(rollBackProposal(kb, id, "human:t")).rejects.toThrow("is rolled back");
});

test("rollback is refused after a later change to its files, and keeps a later change to others", async () => {
  const { kb, id } = await pending();
  await approveProposal(kb, id, "human:t");
  const written = kb.readFile("/a.md");
  await kb.commit({
    actor: "t",
    summary: "D",
    edits: [{ path: "/d.md", before: null, after: Buffer.from(note("D")) }],
  });
  writeFiles(kb.root, { "a.md": "newer" });
  const later = snapshot(kb.root);
  await expect(rollBackProposal(kb, id, "human:t")).rejects.toThrow("/a.md changed after it was applied");
  expect(snapshot(kb.root)).toEqual(later);
  writeFiles(kb.root, { "a.md": written });
  await rollBackProposal(kb, id, "human:t");
  expect(kb.readFile("/b.md")).toEqual(FILES["b.md"]);
  expect(snapshot(kb.root)["/index.md"]).toContain("d.md");
});

test("rejection changes nothing and makes room for the next", async () => {
  const { kb, before, id } = await pending();
  await rejectProposal(kb, id);
  await expect(approveProposal(kb, id, "human:t")).rejects.toThrow("is rejected");
  const next = await propose(kb, plan(kb));
  expect((await listProposals(kb)).map((proposal) => proposal.id)).toEqual([next.id, id]);
  expect(snapshot(kb.root)).toEqual(before);
});

test.each([
  ["edited", (root) => writeFiles(root, { "a.md": "mine" }), "/a.md"],
  ["deleted", (root) => rmSync(`${root}/b.md`), "/b.md"],
  ["created", (root) => writeFiles(root, { "new/c.md": "mine" }), "/new/c.md"],
  ["linked out of the bundle", (root) => symlinkSync(scratch(), `${root}/new`), "/new/c.md"],
])("a file that was %s meanwhile is a final conflict", async (_name, change, path) => {
  const { kb, proposal, id } = await pending();
  change(kb.root);
  const before = snapshot(kb.root);
  expect(changedPaths(kb.root, proposal)).toEqual([path]);
  await expect(approveProposal(kb, id, "human:t")).rejects.toThrow(`${path} changed after it was made`);
  expect(snapshot(kb.root)).toEqual(before);
  expect((await readProposal(kb, id)).status).toBe("conflicted");
});

describe("a stored proposal that was altered fails and writes nothing", () => {
  const forge = (stored, fields) => Object.assign(stored.edits[2], fields);
  const unsigned = (fields) => (stored) => forge(Object.assign(stored, { digest: undefined }), fields);
  test.each([
    ["its new text", (stored) => forge(stored, { after: "evil" })],
    ["its old text", (stored) => Object.assign(stored.edits[0], { before: "evil" })],
    ["its text and hash", (stored) => forge(stored, { after: "evil", afterHash: sha256("evil") })],
    ["its action", (stored) => forge(stored, { action: "update" })],
    ["a path", (stored) => forge(stored, { path: "/other.md" })],
    ["an edit dropped", (stored) => stored.edits.pop()],
    ["its shape", (stored) => forge(stored, { after: 7 })],
    ["a climbing path", unsigned({ path: "/../out.md" })],
    ["a hidden path", unsigned({ path: "/.git/config" })],
    ["a reserved path", unsigned({ path: "/new/index.md" })],
  ])("%s", async (_name, change) => {
    const { kb, before, id, file } = await pending();
    rewrite(file, change);
    await expect(approveProposal(kb, id, "human:t")).rejects.toThrow(/altered|damaged/);
    expect(snapshot(kb.root)).toEqual(before);
    expect((await readProposal(kb, id)).status).toBe("failed");
    expect(pendingProposal(kb.root)).toBeUndefined();
  });

  test("consistently, after the person saw it", async () => {
    const { kb, proposal, id, file } = await pending();
    rewrite(file, unsigned({ after: "evil", afterHash: sha256("evil") }));
    await expect(approveProposal(kb, id, "human:t", proposal.digest)).rejects.toThrow("not those that were shown");
  });

  test("cut short: it stops holding up others, and its bytes are kept", async () => {
    const { kb, id, file } = await pending();
    writeFileSync(file, readFileSync(file).subarray(0, -50));
    await expect(rejectProposal(kb, id)).rejects.toThrow("damaged");
    expect(pendingProposal(kb.root)).toBeUndefined();
    expect(existsSync(`${file}.damaged`)).toBe(true);
  });

  test("after it was applied: no rollback", async () => {
    const { kb, id, file } = await pending();
    await approveProposal(kb, id, "human:t");
    rewrite(file, (stored) => Object.assign(stored.edits[0], { before: "evil" }));
    await expect(rollBackProposal(kb, id, "human:t")).rejects.toThrow("altered");
  });
});

test("a proposal with only the shared fields opens and applies; one of a later version does not", async () => {
  const edit = { path: "/z.md", action: "create", before: null, after: "Z", beforeHash: null, afterHash: sha256("Z") };
  const stored = { id: "1-a", status: "pending", createdAt: "", updatedAt: "", summary: "Z", edits: [edit] };
  const root = scratch({ ".librarian/dream-proposals/1-a.json": JSON.stringify(stored, null, 2) });
  const kb = new KnowledgeBase({ root });
  expect(pendingProposal(root).paths).toEqual(["/z.md"]);
  await approveProposal(kb, "1-a", "human:t");
  expect(snapshot(root)["/z.md"]).toBe("Z");
  rewrite(`${root}/.librarian/dream-proposals/1-a.json`, (later) => Object.assign(later, { version: 3 }));
  await expect(rollBackProposal(kb, "1-a", "human:t")).rejects.toThrow("later Librarian");
  await expect(readProposal(kb, "../format")).rejects.toMatchObject({ mistake: "not-found" });
});

test("whichever rename of an approval fails, the files and the proposal's status agree", async () => {
  const { kb, before, id } = await pending();
  for (let failAt = 1; ; failAt++) {
    let renames = 0;
    const rename = (from, to) => {
      if (++renames === failAt) throw Object.assign(new Error("full"), { code: "ENOSPC" });
      realDisk.rename(from, to);
    };
    const faulty = new KnowledgeBase({ root: kb.root, disk: { ...realDisk, rename } });
    if (await approveProposal(faulty, id, "human:t").catch(() => false)) return expect(failAt).toBeGreaterThan(6);
    expect(snapshot(kb.root)).toEqual(before);
    expect((await readProposal(kb, id)).status).toBe("pending");
  }
});

test("forgetting a concept takes it out of every proposal", async () => {
  const { kb, id, file } = await pending();
  await purge(kb, "/a.md");
  expect(readFileSync(file, "utf8")).not.toMatch(/three|Merged|a\.md/);
  expect(await readProposal(kb, id)).toMatchObject({ status: "conflicted", paths: ["/b.md", "/new/c.md"] });
});
