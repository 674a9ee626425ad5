import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import {
  approveProposal,
  editProposedText,
  linksLeftBehind,
  readProposal,
  rejectProposal,
  rollBackProposal,
} from "@librarian/bundle/proposals";
import { fromExport } from "@librarian/bundle/transfer";
import { eventually, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { concept, DUPLICATES, HEALTHY, MERGE, openDreams } from "./dreams.fixture.ts";

const read = (path) => ({ name: "read_concept", args: { path } });
const append = (path, text) => ({ name: "patch_concept", args: { path, append: text, log_summary: "Added" } });
const TWO_EDITS = [append("/cache.md", "512 MB."), append("/queue.md", "Three nodes.")];
const ORPHANS = { ...HEALTHY, "alone.md": concept("Alone"), "apart.md": concept("Apart") };
const groupsOf = ({ edits }) => [...Map.groupBy(edits, ({ group }) => group).values()].map((g) => g.map((e) => e.path));
const pathsOf = (signals) => signals.flatMap(({ paths }) => paths);
const importOf = (path) => fromExport({ schemaVersion: "librarian.bundle.v1", concepts: [{ path, raw: "Imported" }] });

async function propose(it, calls) {
  it.worker.script = () => calls;
  return (await it.dreams.guide({ mode: "update", instruction: "Record the sizes" })).proposal;
}

function edit({ kb }, files) {
  writeFiles(kb.root, files);
  kb.rescan();
}

describe("groups", () => {
  test("a merge that names the concept which took over joins only that, and the files that linked to it", async () => {
    await using it = openDreams({ ...DUPLICATES, "ops.md": concept("Ops", "See [it](/deploy-2.md).") });
    const relink = { path: "/ops.md", replace_text: { old: "deploy-2", new: "deploy" }, log_summary: "Relinked" };
    const deletion = { name: "delete_concept", args: { ...MERGE[3].args, merged_into: ["/deploy.md"] } };
    const calls = [...MERGE.slice(0, 3), { name: "patch_concept", args: relink }, deletion, TWO_EDITS[0]];
    expect(groupsOf(await propose(it, calls))).toEqual([["/cache.md"], ["/deploy-2.md", "/deploy.md", "/ops.md"]]);
  });

  test("a new concept goes with its links, and a line that moves keeps its two files together", async () => {
    const line = "Eviction is least recently used.";
    await using it = openDreams({ ...HEALTHY, "a.md": concept("A", `A.\n\n${line}`), "b.md": concept("B") });
    const proposal = await propose(it, [
      {
        name: "write_concept",
        args: { path: "/new.md", frontmatter: { type: "Fact" }, body: "N", log_summary: "New" },
      },
      append("/cache.md", "[[new]]"),
      { name: "patch_concept", args: { path: "/a.md", replace_text: { old: line, new: "" }, log_summary: "Moved" } },
      append("/b.md", line),
      TWO_EDITS[1],
    ]);
    expect(groupsOf(proposal)).toEqual([["/a.md", "/b.md"], ["/cache.md", "/new.md"], ["/queue.md"]]);
  });

  test("a link that a deleted concept has gained since is reported", async () => {
    await using it = openDreams(DUPLICATES);
    const proposal = await propose(it, MERGE);
    expect(await linksLeftBehind(it.kb, proposal)).toEqual(new Map());
    edit(it, { "late.md": concept("Late", "[[deploy-2]]") });
    expect(await linksLeftBehind(it.kb, proposal)).toEqual(new Map([["/deploy-2.md", ["/late.md"]]]));
  });
});

describe("a person's edit of a proposed text", () => {
  test("keeps line ends, names them, and is what lands; the version from before no longer applies", async () => {
    await using it = openDreams({ ...HEALTHY, "cache.md": HEALTHY["cache.md"].replaceAll("\n", "\r\n") });
    const before = snapshot(it.kb.root);
    const { id, digest, edits } = await propose(it, TWO_EDITS);
    const text = edits[0].after.replaceAll("\r", "").replace("512", "768");
    const change = { digest, path: "/cache.md", text, actor: "human:t" };
    const edited = await editProposedText(it.kb, id, change);
    expect(snapshot(it.kb.root)).toEqual(before);
    expect(edited.edits[0].after).toMatch(/human:t.*768 MB\.\r\n$/s);
    expect(edited.edits[0].after).not.toMatch(/[^\r]\n/);
    expect(edited.edits[1]).toEqual(edits[1]);

    await expect(editProposedText(it.kb, id, change)).rejects.toThrow("not those that were shown");
    await expect(approveProposal(it.kb, id, "human:t", digest)).rejects.toThrow("not those that were shown");
    await expect(rejectProposal(it.kb, id, digest)).rejects.toThrow("not those that were shown");
    await approveProposal(it.kb, id, "human:t", edited.digest);
    expect(snapshot(it.kb.root)["/cache.md"]).toBe(edited.edits[0].after);
    await rollBackProposal(it.kb, id, "human:t");
    expect(snapshot(it.kb.root)["/cache.md"]).toBe(before["/cache.md"]);
  });

  test.each([
    ["/deploy.md", "---\ntype: [\n---\n", "frontmatter cannot be read"],
    ["/deploy-2.md", "Back", "that the proposal writes"],
    ["/queue.md", "Other", "does not change"],
  ])("of %s is refused with its cause", async (path, text, cause) => {
    await using it = openDreams(DUPLICATES);
    const { id, digest } = await propose(it, MERGE);
    await expect(editProposedText(it.kb, id, { digest, path, text, actor: "human:t" })).rejects.toThrow(cause);
    expect((await readProposal(it.kb, id)).digest).toBe(digest);
  });
});

describe("sending back", () => {
  test("revises the named groups with the comment, and the others keep their bytes", async () => {
    await using it = openDreams(HEALTHY);
    const { id, digest, edits } = await propose(it, TWO_EDITS);
    const args = { path: "/cache.md", replace_text: { old: "512 MB", new: "Half a gigabyte" }, log_summary: "Words" };
    it.worker.script = () => [{ name: "patch_concept", args }];
    const comment = "Use words; export API_KEY=made-up-1234567";
    const { proposal } = await it.dreams.sendBack({ id, digest, paths: ["/cache.md"], comment });
    expect(it.worker.prompts[1]).toMatch(/\+512 MB.*Use words/s);
    expect(JSON.stringify([it.worker.prompts[1], proposal])).not.toContain("made-up");
    expect(proposal).toMatchObject({ id, status: "pending" });
    expect(proposal.edits[0].after).toContain("Half a gigabyte.");
    expect(proposal.edits[0].after).not.toContain("512");
    expect(proposal.edits[1]).toEqual(edits[1]);
  });

  test("needs no comment for a file that has changed since, and keeps what was written there", async () => {
    await using it = openDreams(HEALTHY);
    const { id, digest } = await propose(it, TWO_EDITS);
    await expect(it.dreams.sendBack({ id, digest })).rejects.toThrow("comment is empty");
    edit(it, { "cache.md": `${HEALTHY["cache.md"]}An agent's line.\n` });
    it.worker.script = () => [TWO_EDITS[0]];
    const { proposal } = await it.dreams.sendBack({ id, digest, paths: [] });
    await approveProposal(it.kb, id, "human:t", proposal.digest);
    expect(snapshot(it.kb.root)["/cache.md"]).toMatch(/An agent's line.*512 MB/s);
    expect(snapshot(it.kb.root)["/queue.md"]).toContain("Three nodes.");
  });

  test("lets a worker build on a text too long for its prompt, and refuses to have it redone from a part", async () => {
    await using it = openDreams(HEALTHY);
    const long = "A long line.\n".repeat(2000);
    const { id, digest } = await propose(it, [append("/cache.md", long)]);
    it.worker.script = () => [append("/cache.md", "The end.")];
    const { proposal } = await it.dreams.sendBack({ id, digest, comment: "Add an end" });
    expect(proposal.edits[0].after).toContain(long);
    expect(it.worker.prompts[1].length).toBeLessThan(24_000);
    edit(it, { "cache.md": concept("Cache", "Valkey.") });
    await expect(it.dreams.sendBack({ id, digest: proposal.digest })).rejects.toThrow("13,000 characters");
  });

  test("leaves the proposal as it was when the worker fails, writes nothing, or is overtaken by a decision", async () => {
    await using it = openDreams(HEALTHY);
    const { id, digest } = await propose(it, TWO_EDITS);
    const sendBack = (script) => {
      it.worker.script = script;
      return it.dreams.sendBack({ id, digest, paths: ["/cache.md"], comment: "Again" });
    };
    expect((await sendBack(() => Promise.reject(new Error("Down.")))).error).toBe("Down.");
    expect((await sendBack(() => [read("/cache.md")])).reason).toContain("changed nothing");
    const late = await sendBack(() => rejectProposal(it.kb, id).then(() => [append("/cache.md", "Late.")]));
    expect(late.error).toContain("rejected, not pending");
    expect((await readProposal(it.kb, id)).digest).toBe(digest);
  });
});

describe("a running dream", () => {
  test("holds up no import, and can be cancelled", async () => {
    await using it = openDreams(DUPLICATES);
    it.worker.script = (_prompt, signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));
    const outcome = it.dreams.dream("manual");
    await eventually(() => it.worker.prompts.length);
    expect((await it.dreams.import(importOf("/new.md"), "merge")).ran).toBe(true);
    expect(it.dreams.cancel()).toBe(true);
    expect(await outcome).toEqual({ ran: false, reason: expect.stringContaining("cancelled") });
    expect(it.dreams.cancel()).toBe(false);
  });

  test("starts while an import waits, and leaves that import's files alone", async () => {
    await using it = openDreams(ORPHANS);
    await it.dreams.import(importOf("/apart.md"), "merge");
    it.worker.script = () => [append("/alone.md", "[Q](/queue.md)"), append("/apart.md", "[Q](/queue.md)")];
    const { proposal } = await it.dreams.dream("scheduled");
    expect(it.worker.prompts[0]).not.toContain("/apart.md");
    expect(proposal.paths).toEqual(["/alone.md"]);
    expect(proposal.reasons.at(-1)).toContain("left out");
  });
});

describe("declining", () => {
  test("silences only what was touched, and a finding that is raised again stays so without the cache", async () => {
    await using it = openDreams(ORPHANS);
    it.worker.script = () => [append("/queue.md", "[Alone](/alone.md)")];
    const { id } = (await it.dreams.dream("manual")).proposal;
    await rejectProposal(it.kb, id);
    const silenced = await it.dreams.silenced();
    expect(silenced).toMatchObject([{ paths: ["/alone.md"], proposalId: id }]);
    expect(pathsOf(await it.dreams.preview())).toEqual(["/apart.md"]);

    await it.dreams.raiseAgain(silenced[0].key);
    rmSync(`${it.kb.root}/.librarian/cache`, { recursive: true });
    await using restarted = openDreams({}, { root: it.kb.root, home: it.home });
    expect(await restarted.dreams.silenced()).toEqual([]);
    restarted.worker.script = it.worker.script;
    expect((await restarted.dreams.dream("manual")).ran).toBe(true);
  });

  test("one part silences only that part's findings", async () => {
    await using it = openDreams(ORPHANS);
    it.worker.script = () => [append("/alone.md", "[Q](/queue.md)"), append("/apart.md", "[Q](/queue.md)")];
    const { id, digest } = (await it.dreams.dream("manual")).proposal;
    await approveProposal(it.kb, id, "human:t", digest, ["/alone.md"]);
    await rollBackProposal(it.kb, id, "human:t");
    expect(pathsOf(await it.dreams.silenced())).toEqual(["/alone.md"]);
  });

  test("a proposal that a later write has overtaken silences nothing", async () => {
    await using it = openDreams(ORPHANS);
    it.worker.script = () => [append("/queue.md", "[Alone](/alone.md)")];
    const { id } = (await it.dreams.dream("manual")).proposal;
    edit(it, { "queue.md": concept("Queue", "Kafka.") });
    await rejectProposal(it.kb, id);
    expect(pathsOf(await it.dreams.preview())).toEqual(["/alone.md", "/apart.md"]);
  });
});
