import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { namesIn } from "@librarian/base/files";
import { scratch } from "../../../../test/support/scratch.ts";
import { note, open, textAt } from "../bundle.fixture.ts";
import { purge } from "../forgetting/index.ts";
import { approveProposal, printWithTexts, readProposal, rejectProposal, rollBackProposal } from "../proposals/index.ts";
import { exportBundle, importPath, stageImport } from "./index.ts";

const PICTURE = Buffer.alloc(1_100_000, 0xff);
const FILLER = Buffer.alloc(2 ** 20, 0xfe);
/** The filler uses up the room in the proposal, so the other files become payloads. */
const FILES = { "/0.bin": FILLER, "/a.md": note("Walrus"), "/b.png": PICTURE };

const stage = async (kb, files) => {
  const entries = Object.entries(files).map(([path, content]) => ({ path, bytes: Buffer.from(content) }));
  return (await stageImport(kb, { name: "a test", files: entries })).proposal;
};
const folder = (kb) => `${kb.root}/.librarian/payloads`;
const payloads = (kb) => namesIn(folder(kb)).map((name) => readFileSync(`${folder(kb)}/${name}`, "latin1"));
const shown = (kb, proposal) => JSON.parse([...printWithTexts(kb.root, proposal)].join(""));

test("a large import is kept as private payloads, shown whole, applied and rolled back", async () => {
  await using kb = open({ "a.md": note("Seal") });
  const proposal = await stage(kb, FILES);
  expect(payloads(kb)).toHaveLength(3);
  expect(statSync(`${folder(kb)}/${proposal.edits[1].afterHash}`).mode & 0o777).toBe(0o600);
  const applied = await approveProposal(kb, proposal.id, "human:t", proposal.digest);
  const [, text, picture] = shown(kb, applied).edits;
  expect(text).toMatchObject({ before: note("Seal"), after: note("Walrus"), applied: note("Walrus") });
  expect(picture).toMatchObject({ encoding: "base64", before: null, after: PICTURE.toString("base64") });
  expect(picture).not.toHaveProperty("inPayloads");
  expect(PICTURE.equals(kb.readFile("/b.png"))).toBe(true);
  await rollBackProposal(kb, proposal.id, "human:t");
  expect(textAt(kb, "/a.md")).toBe(note("Seal"));
  expect(kb.readFile("/b.png")).toBeNull();
});

test("a file that is too large to hold is exported, imported over another and rolled back, piece by piece", async () => {
  const [mine, theirs] = ["mine é\n", "theirs \0"].map((words) => Buffer.alloc(17 * 2 ** 20, words));
  await using from = open({ "big.bin": theirs });
  await using kb = open({ "big.bin": mine });
  const file = `${scratch()}/export.json`;
  await exportBundle(from, (part) => appendFileSync(file, part));
  const { id } = await approveProposal(kb, (await importPath(kb, file)).proposal.id, "human:t");
  expect(theirs.equals(kb.readFile("/big.bin"))).toBe(true);
  await rollBackProposal(kb, id, "human:t");
  expect(mine.equals(kb.readFile("/big.bin"))).toBe(true);
});

test("forget leaves no payload of the concept, and the other files still roll back", async () => {
  await using kb = open({ "a.md": note("Seal") });
  const { id } = await stage(kb, FILES);
  await approveProposal(kb, id, "human:t");
  await purge(kb, "/a.md");
  expect(payloads(kb).map(({ length }) => length)).toEqual([PICTURE.length]);
  await rollBackProposal(kb, id, "human:t");
  expect(kb.readFile("/b.png")).toBeNull();
});

test("forget leaves no imported index that lists the concept", async () => {
  await using kb = open({ "sub/a.md": note("A") });
  const indexes = [{ path: "/sub/index.md", bytes: Buffer.from("* [Walrus](a.md)\n") }];
  const { proposal } = await stageImport(kb, { name: "a test", files: [{ path: "/0.bin", bytes: FILLER }], indexes });
  expect(payloads(kb).join()).toContain("Walrus");
  await purge(kb, "/sub/a.md");
  expect(payloads(kb)).toEqual([]);
  expect((await readProposal(kb, proposal.id)).paths).toEqual(["/0.bin"]);
});

test("payloads stay while a proposal or history names them, and a refused import leaves none", async () => {
  await using kb = open();
  await expect(stage(kb, { ...FILES, "/../out.md": "" })).rejects.toThrow("..");
  expect(payloads(kb)).toEqual([]);
  const applied = await approveProposal(kb, (await stage(kb, { "/b.png": PICTURE })).id, "human:t");
  const rejected = await rejectProposal(kb, (await stage(kb, { "/c.png": Buffer.alloc(1_200_000) })).id);
  expect(payloads(kb)).toHaveLength(2);
  for (const { id } of [applied, rejected]) rmSync(`${kb.root}/.librarian/dream-proposals/${id}.json`);
  await stage(kb, { "/small.md": note("Small") });
  expect(payloads(kb).map(({ length }) => length)).toEqual([PICTURE.length]);
});

test("a damaged payload is named in the review, and fails the proposal", async () => {
  await using kb = open();
  const proposal = await stage(kb, FILES);
  writeFileSync(`${folder(kb)}/${proposal.edits[1].afterHash}`, note("Forged"));
  expect(shown(kb, proposal).edits[1]).toMatchObject({ after: null, summary: expect.stringContaining("damaged") });
  await expect(approveProposal(kb, proposal.id, "human:t")).rejects.toThrow("altered");
  expect((await readProposal(kb, proposal.id)).status).toBe("failed");
  expect(kb.readFile("/b.png")).toBeNull();
});
