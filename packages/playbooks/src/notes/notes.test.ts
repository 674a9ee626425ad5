import { expect, test } from "bun:test";
import { approveProposal } from "@librarian/bundle/proposals";
import { snapshot } from "../../../../test/support/scratch.ts";
import { openPlaybooks } from "../playbooks.fixture.ts";
import { redundantNotes } from "./redundant.ts";

test("a note is a concept that memory's search finds, and is filed once", async () => {
  await using fixture = openPlaybooks();
  const filed = await Promise.allSettled(
    ["Bots need an invitation.", "bots  need an invitation"].map((claim) => fixture.note(claim)),
  );
  expect(filed.map((result) => result.status)).toEqual(["fulfilled", "rejected"]);
  expect(filed[1].reason.message).toContain("allow_duplicate=true");
  expect((await fixture.kb.search({ text: "invitation", limit: 5 })).hits).toMatchObject([{ type: "MCP Note" }]);
  expect(await fixture.note("Bots need an invitation.", { allow_duplicate: true })).toContain("-2.md");
  await expect(fixture.note(" ")).rejects.toThrow("empty");
  await expect(fixture.note("鍵".repeat(3000))).rejects.toThrow("8 KiB");
});

test("case counts in names and flags: a confirmation takes the new wording, and compaction keeps both", async () => {
  await using fixture = openPlaybooks();
  await fixture.note("Pass the id as userID.", { basis: "inferred" });
  expect(await fixture.note("Pass the id as userId.")).toContain("Confirmed");
  for (const flag of ["-r", "-R"]) await fixture.note(`Use ${flag} to recurse.`, { allow_duplicate: true });
  const [server] = await fixture.playbooks.servers();
  expect(server.notes.map(({ claim }) => claim).sort()).toEqual([
    "Pass the id as userId.",
    "Use -R to recurse.",
    "Use -r to recurse.",
  ]);
  expect(redundantNotes(server)).toEqual([]);
});

test("secrets are redacted from notes, seeds and manifests, and the reply says so", async () => {
  await using fixture = openPlaybooks();
  const secret = "Run export API_KEY=made-up-1234 first.";
  const replies = [
    await fixture.note(secret),
    await fixture.playbooks.seed({ server: "chat", tools: [{ name: "a", description: secret }] }),
    await fixture.write({ gotchas: [secret] }),
  ];
  for (const reply of replies) expect(reply).toContain("Redacted");
  expect(JSON.stringify([replies, snapshot(fixture.root)])).not.toContain("made-up-1234");
});

test("types mark the files, wherever a person keeps them", async () => {
  const files = {
    "ops/chat.md": "---\ntype: mcp note\nServer: chat\n---\nMoved here.",
    "tools/mail/notes/a.md": "---\ntype: MCP Note\nbasis: inferred\n---\nBy its folder.",
    "mcp-servers/chat/diary.md": "---\ntype: Fact\n---\nNot a note.",
  };
  await using fixture = openPlaybooks({ files });
  const claims = (await fixture.playbooks.servers()).map(({ name, notes }) => [name, notes.map((note) => note.claim)]);
  expect(claims).toEqual([
    ["chat", ["Moved here."]],
    ["mail", ["By its folder."]],
  ]);
});

test("compaction drops duplicates and superseded notes, and keeps what differs", async () => {
  const files = {
    "mcp-servers/chat/notes/old.md": "---\ntype: MCP Note\nstatus: deprecated\n---\nRetired.",
    "mcp-servers/chat/notes/stale.md":
      "---\ntype: MCP Note\nkind: behavior\npossibly_stale: true\n---\nThe channel is a name.",
  };
  await using fixture = openPlaybooks({ files });
  const claims = [
    ["Threads are flat.", { tags: ["threads"] }],
    ["Threads are flat", { kind: "tip", basis: "inferred", tags: ["shape"] }],
    ["Uploads fail silently"],
    ["Uploads fail silently, so check the file list."],
    ["The limit is 10 messages in each second for one bot."],
    ["The limit is 20 messages in each second for one bot."],
    ["Editing a sent message does notify the people in it."],
    ["Editing a sent message does not notify the people in it."],
    ["The channel is a numeric id."],
    ["Mind the quota."],
  ];
  for (const [claim, more] of claims) {
    fixture.clock.now = new Date(fixture.clock.now.getTime() + 1000);
    await fixture.note(claim, more);
  }
  await fixture.write({ gotchas: ["Mind the quota."] });
  const before = snapshot(fixture.root);
  const { id, summary } = await fixture.playbooks.compact("chat");
  expect(snapshot(fixture.root)).toEqual(before);
  expect(summary).toContain("5 duplicate or superseded notes");
  await approveProposal(fixture.kb, id, "human:test");
  expect(await fixture.playbooks.compact("chat")).toBeUndefined();
  const { notes } = await fixture.playbooks.server("chat");
  expect(notes.map((note) => note.claim).reverse()).toEqual([0, 3, 4, 5, 6, 7, 8].map((at) => claims[at][0]));
  expect(notes.at(-1).tags).toEqual(["threads", "shape"]);
});

test("compaction keeps claims that differ only in the order of their words, or in a symbol", async () => {
  await using fixture = openPlaybooks();
  const claims = ["Pass the id, not the name.", "Pass the name, not the id.", "Join with /", "Join with |"];
  for (const claim of [
    ...claims,
    "Long uploads time out in the morning",
    "Long uploads often time out in the morning",
  ]) {
    fixture.clock.now = new Date(fixture.clock.now.getTime() + 1000);
    await fixture.note(claim);
  }
  const { notes } = await fixture.playbooks.server("chat");
  const shorter = notes.find(({ claim }) => claim.startsWith("Long uploads time out"));
  expect((await fixture.playbooks.compact("chat")).reasons).toEqual([
    expect.stringContaining(`${shorter.path}: a near duplicate`),
  ]);
});

test("confirming a note reaches every doubtful copy, keeps the new labels, and revives nothing", async () => {
  const note = (fields, claim) => `---\ntype: MCP Note\nkind: behavior\n${fields}\n---\n${claim}`;
  const files = {
    "mcp-servers/chat/notes/a.md": note("tags: [old]", "Slow."),
    "mcp-servers/chat/notes/b.md": note("tags: [old]\npossibly_stale: true", "Slow."),
    "mcp-servers/chat/notes/c.md": note("status: deprecated\npossibly_stale: true", "Retired."),
  };
  await using fixture = openPlaybooks({ files });
  expect(await fixture.note("Slow.", { topic: "speed", tags: ["new"] })).toStartWith(
    "Confirmed /mcp-servers/chat/notes/b.md:",
  );
  expect((await fixture.playbooks.server("chat")).notes.find(({ topic }) => topic === "speed")).toMatchObject({
    tags: ["old", "new"],
    stale: undefined,
  });
  await expect(fixture.note("Retired.")).rejects.toThrow("c.md, which is marked deprecated");
});
