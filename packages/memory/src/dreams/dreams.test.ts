import { describe, expect, test } from "bun:test";
import { approveProposal, listProposals, rejectProposal, rollBackProposal } from "@librarian/bundle/proposals";
import { fromExport } from "@librarian/bundle/transfer";
import { eventually, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { claimNotes } from "../filing/claims.ts";
import { listTraces } from "../trace.ts";
import { concept, DUPLICATES, HEALTHY, MERGE, openDreams } from "./dreams.fixture.ts";
import { Dreams, readSchedule } from "./index.ts";

const found = async ({ dreams }) => (await dreams.preview()).map(({ kind, paths }) => `${kind} ${paths}`);
const linked = (title, body = "", fields = "") => concept(title, `[Queue](/queue.md)\n\n${body}`, fields);
const NOTE = "---\ntype: Inbox Note\nstatus: draft\n---\n\nThe cache holds 512 MB.\n";

function edit({ kb }, path, text) {
  writeFiles(kb.root, { [path]: text });
  kb.rescan();
}

async function commitNotes({ kb }, names) {
  for (const name of names) {
    const edits = [{ path: `/${name}.md`, before: null, after: Buffer.from(linked(name)) }];
    await kb.commit({ actor: "t", summary: "Added", edits });
  }
}

describe("signals", () => {
  test("each kind is found", async () => {
    await using it = openDreams({
      ...DUPLICATES,
      "inbox/n.md": NOTE,
      "alone.md": concept("Alone"),
      "broken.md": linked("Broken", "[x](/gone.md) [[Nowhere]]"),
      "long.md": linked("Long", "x".repeat(6000)),
      "many.md": linked("Many", "# a\n# b\n# c\n# d\n# e\n# f"),
      "fenced.md": linked("Fenced", "```\n# g\n# h\n# i\n# j\n# k\n# l\n```"),
      "expired.md": linked("Expired", "", "stale_after: 2020-01-01\n"),
      "cites.md": linked("Cites", "", 'sources: [{resource: /cache.md, content_hash: "sha256:0"}]\n'),
    });
    expect(await found(it)).toEqual([
      "inbox /inbox/n.md",
      "duplicate /deploy-2.md,/deploy.md",
      "stale /cites.md",
      "stale /expired.md",
      "broken-link /broken.md",
      "orphan /alone.md",
      "oversized /long.md",
      "oversized /many.md",
    ]);
  });

  test("playbooks, books and deprecated concepts give none, and no signal starts no worker", async () => {
    const book = `---\ntype: Book Text\ntitle: Cache\n---\n${"word ".repeat(2000)}`;
    const old = concept("Cache", "", "status: deprecated\n");
    await using it = openDreams({ ...HEALTHY, "books/a.md": book, "books/b.md": book, "old.md": old });
    expect(await it.dreams.dream("manual")).toEqual({ ran: false, reason: expect.stringContaining("no worker") });
    expect((await it.dreams.guide({ mode: "maintain" })).ran).toBe(false);
    expect(it.worker.prompts).toEqual([]);
  });

  test("five changes are worth one look for an overview, unless insights are off", async () => {
    await using it = openDreams(HEALTHY);
    await commitNotes(it, ["alpha", "beta", "gamma", "delta"]);
    expect(await found(it)).toEqual([]);
    await commitNotes(it, ["epsilon"]);
    expect(await found(it)).toEqual([expect.stringMatching(/^activity \/epsilon.md.*alpha.md$/)]);
    expect(
      await new Dreams(it.memory, { home: it.home, schedule: readSchedule({}), insights: false }).preview(),
    ).toEqual([]);

    const write = (path) => ({ path, frontmatter: { type: "Overview" }, body: "[A](/alpha.md)", log_summary: "Sum" });
    it.worker.script = () => [..."abcde"].map((name) => ({ name: "write_concept", args: write(`/${name}.md`) }));
    await approveProposal(it.kb, (await it.dreams.dream("scheduled")).proposal.id, "human:t");
    await commitNotes(it, ["zeta"]);
    expect(await found(it)).toEqual([]);
  });
});

describe("a dream", () => {
  test("saves a proposal with its reasons, changes no live byte, and then waits for review", async () => {
    await using it = openDreams(DUPLICATES);
    const before = snapshot(it.kb.root);
    it.worker.script = () => MERGE;
    const { proposal, traceId } = await it.dreams.dream("manual");
    expect(snapshot(it.kb.root)).toEqual(before);
    expect(proposal).toMatchObject({
      kind: "dream",
      summary: "Merged the two.",
      paths: ["/deploy-2.md", "/deploy.md"],
    });
    expect(proposal).toMatchObject({ traceId, reasons: [expect.stringContaining("look alike")] });
    expect(proposal.edits[1].after).toMatch(/generated:.*14:00/s);
    expect(it.dreams.status()).toMatchObject({ pendingId: proposal.id, lastRun: { ran: true, editCount: 2 } });

    const refused = { ran: false, pendingId: proposal.id, reason: expect.stringContaining(proposal.id) };
    expect(await it.dreams.dream("scheduled")).toEqual(refused);
    const source = fromExport({
      schemaVersion: "librarian.bundle.v1",
      concepts: [{ path: proposal.paths[0], raw: "" }],
    });
    expect(await it.dreams.import(source, "merge")).toEqual(refused);
    expect(it.worker.prompts).toHaveLength(1);
  });

  test.each([
    ["rejected", (kb, id) => rejectProposal(kb, id)],
    ["rolled back", (kb, id) => approveProposal(kb, id, "human:t").then(() => rollBackProposal(kb, id, "human:t"))],
  ])("that was %s does not return until its files change", async (_name, decline) => {
    await using it = openDreams(DUPLICATES);
    it.worker.script = () => MERGE;
    const { id } = (await it.dreams.dream("manual")).proposal;
    await decline(it.kb, id);
    expect((await it.dreams.dream("manual")).reason).toContain("declined");
    expect(it.worker.prompts).toHaveLength(1);

    edit(it, "alone.md", concept("Alone"));
    expect((await it.dreams.dream("manual")).reason).toContain(`repeated the declined proposal ${id}`);
    expect(listTraces(it.kb.root).map(({ error }) => error)).toEqual([expect.stringContaining("dropped"), undefined]);
    expect(it.worker.prompts[1]).toMatch(/Declined before.*deploy-2.md.*## Findings/s);

    edit(it, "deploy.md", `${DUPLICATES["deploy.md"]}More.\n`);
    expect((await it.dreams.dream("scheduled")).ran).toBe(true);
  });

  test("over 100 long notes keeps its prompt small, and later dreams reach the rest and then stop", async () => {
    const long = (i) => Array.from({ length: 900 }, (_, word) => `w${i}@${word}`).join(" ");
    const files = Array.from({ length: 100 }, (_, i) => [
      `${i % 4 ? "notes" : "inbox"}/${"long-name-".repeat(20)}${i}.md`,
      concept(`Note ${i}`, `${long(i)} [gone](/gone-${i}.md)`),
    ]);
    await using it = openDreams(Object.fromEntries(files));
    while ((await it.dreams.dream("scheduled")).traceId) expect(it.worker.prompts.length).toBeLessThan(60);
    expect(Math.max(...it.worker.prompts.map(({ length }) => length))).toBeLessThan(24_000);
    const all = it.worker.prompts.join();
    expect(files.filter(([path]) => !all.includes(path))).toEqual([]);
    expect(all).not.toContain("@");
    expect((await it.dreams.dream("manual")).traceId).toBeString();
  });

  test("files inbox notes, which its proposal then claims, and keeps one that was only deleted", async () => {
    await using it = openDreams({ ...HEALTHY, "inbox/n.md": NOTE, "inbox/o.md": concept("O", "Zebras graze 9 hours") });
    it.worker.script = () => [
      { name: "patch_concept", args: { path: "/cache.md", append: "The cache holds 512 MB.", log_summary: "Size" } },
      { name: "delete_concept", args: { path: "/inbox/o.md", log_summary: "Filed" } },
    ];
    const held = claimNotes(it.kb, ["/inbox/n.md", "/inbox/o.md"], 2);
    expect((await it.dreams.dream("scheduled")).reason).toContain("Another run");
    held.release();
    expect((await it.dreams.dream("scheduled")).proposal.paths).toEqual(["/cache.md", "/inbox/n.md"]);
    expect(claimNotes(it.kb, ["/inbox/n.md"], 1).notes).toEqual([]);
  });

  test("that checks a stale concept against its source clears the mark", async () => {
    const cites = linked("Cites", "", 'sources: [{resource: /cache.md, content_hash: "sha256:0"}]\n');
    await using it = openDreams({ ...HEALTHY, "cites.md": cites });
    const frontmatter = { sources: [{ resource: "/cache.md" }] };
    it.worker.script = () => [
      { name: "read_concept", args: { path: "/cites.md" } },
      { name: "patch_concept", args: { path: "/cites.md", frontmatter, log_summary: "Checked" } },
    ];
    await approveProposal(it.kb, (await it.dreams.dream("scheduled")).proposal.id, "human:t");
    expect(await it.kb.stale()).toEqual([]);
  });

  test("that fails leaves no proposal, says why, and is tried again", async () => {
    await using it = openDreams(DUPLICATES);
    it.worker.script = () => Promise.reject(new Error("The model is down."));
    expect(await it.dreams.dream("scheduled")).toMatchObject({ ran: false, error: "The model is down." });
    expect(await listProposals(it.kb)).toEqual([]);
    await using restarted = openDreams({}, { root: it.kb.root });
    expect(restarted.dreams.status().lastRun.error).toBe("The model is down.");
    it.worker.script = () => MERGE;
    expect((await it.dreams.dream("scheduled")).ran).toBe(true);
  });

  test("never overlaps another, even of another service", async () => {
    await using it = openDreams(DUPLICATES);
    await using other = openDreams({}, { root: it.kb.root });
    const gate = Promise.withResolvers();
    it.worker.script = () => gate.promise;
    const first = it.dreams.dream("manual");
    await eventually(() => it.worker.prompts.length);
    expect(it.dreams.status()).toMatchObject({ running: true, working: "dream" });
    for (const { dreams } of [it, other]) expect((await dreams.dream("manual")).reason).toContain("being drafted");
    gate.resolve(MERGE);
    expect((await first).ran).toBe(true);
  });
});

describe("the scheduler", () => {
  const schedule = { ...readSchedule({}), startDelayMs: 1 };

  test("runs after the start delay, counts the next from that run's end, and stops", async () => {
    await using it = openDreams(DUPLICATES, { schedule });
    const gate = Promise.withResolvers();
    it.worker.script = () => gate.promise;
    it.dreams.start();
    expect(it.dreams.status().nextRunAt).toBeString();
    await eventually(() => it.worker.prompts.length);
    expect(it.dreams.status().nextRunAt).toBeUndefined();
    gate.resolve(MERGE);
    const lastRun = await eventually(() => it.dreams.status().lastRun);
    expect(lastRun).toMatchObject({ trigger: "scheduled", ran: true });
    const gap = Date.parse(it.dreams.status().nextRunAt) - Date.parse(lastRun.finishedAt);
    expect(gap).toBeGreaterThanOrEqual(schedule.intervalMs);
    it.dreams.stop();
    expect(it.dreams.status().nextRunAt).toBeUndefined();
  });

  test("plans nothing when it is off, even after a dream by hand", async () => {
    await using it = openDreams(HEALTHY, { schedule: readSchedule({ DREAM_START_DELAY: "soon" }) });
    it.dreams.start();
    await it.dreams.dream("manual");
    expect(it.dreams.status()).toMatchObject({ enabled: false, nextRunAt: undefined });
  });
});

describe("a guided edit", () => {
  const PATCH = { name: "patch_concept", args: { path: "/cache.md", append: "512 MB.", log_summary: "Size" } };
  const text = "The cache holds 512 MB; export API_KEY=made-up-1234567";

  test.each([
    { mode: "add", content: text, suggestedPath: "/cache.md" },
    { mode: "update", instruction: text },
    { mode: "maintain", focus: text },
  ])("$mode is staged, without its secrets", async (guidance) => {
    await using it = openDreams(HEALTHY);
    const before = snapshot(it.kb.root);
    it.worker.script = () => [PATCH];
    const { proposal } = await it.dreams.guide(guidance);
    expect(snapshot(it.kb.root)).toEqual(before);
    expect(proposal).toMatchObject({ kind: guidance.mode, paths: ["/cache.md"] });
    expect(proposal.reasons.join()).toContain("Redacted");
    expect(it.worker.prompts[0]).toContain("512 MB");
    expect(JSON.stringify([proposal, it.worker.prompts])).not.toContain("made-up");
  });

  test("says when there is no text, too much, no harness, or nothing to change", async () => {
    await using it = openDreams(HEALTHY);
    await expect(it.dreams.guide({ mode: "add", content: " " })).rejects.toThrow("content is empty");
    await expect(it.dreams.guide({ mode: "update", instruction: "x".repeat(250_001) })).rejects.toThrow("250,000");
    expect((await it.dreams.guide({ mode: "add", content: "x" })).reason).toContain("changed nothing");
    it.memory.harness = undefined;
    expect((await it.dreams.guide({ mode: "add", content: "x" })).reason).toContain("No harness");
  });
});
