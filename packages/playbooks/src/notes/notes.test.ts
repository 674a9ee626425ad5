import { expect, test } from "bun:test";
import { approveProposal } from "@librarian/bundle/proposals";
import { snapshot } from "../../../../test/support/scratch.ts";
import { openShelf } from "../shelf.fixture.ts";
import { redundantNotes } from "./redundant.ts";

test("a note is a concept that memory's search finds, and is filed once", async () => {
  await using shelf = openShelf();
  const filed = await Promise.allSettled(
    ["Bots need an invitation.", "bots  need an invitation"].map((claim) => shelf.note(claim)),
  );
  expect(filed.map((result) => result.status)).toEqual(["fulfilled", "rejected"]);
  expect(filed[1].reason.message).toContain("allow_duplicate=true");
  expect((await shelf.kb.search({ text: "invitation", limit: 5 })).hits).toMatchObject([{ type: "MCP Note" }]);
  expect(await shelf.note("Bots need an invitation.", { allow_duplicate: true })).toContain("-2.md");
  await expect(shelf.note(" ")).rejects.toThrow("empty");
  await expect(shelf.note("鍵".repeat(3000))).rejects.toThrow("8 KiB");
});

test("case counts in names and flags: a confirmation takes the new wording, and compaction keeps both", async () => {
  await using shelf = openShelf();
  await shelf.note("Pass the id as userID.", { basis: "inferred" });
  expect(await shelf.note("Pass the id as userId.")).toContain("Confirmed");
  for (const flag of ["-r", "-R"]) await shelf.note(`Use ${flag} to recurse.`, { allow_duplicate: true });
  const [server] = await shelf.playbooks.servers();
  expect(server.notes.map(({ claim }) => claim).sort()).toEqual([
    "Pass the id as userId.",
    "Use -R to recurse.",
    "Use -r to recurse.",
  ]);
  expect(redundantNotes(server)).toEqual([]);
});

test("secrets are redacted from notes, seeds and manifests, and the reply says so", async () => {
  await using shelf = openShelf();
  const secret = "Run export API_KEY=made-up-1234 first.";
  const replies = [
    await shelf.note(secret),
    await shelf.playbooks.seed({ server: "chat", tools: [{ name: "a", description: secret }] }),
    await shelf.write({ gotchas: [secret] }),
  ];
  for (const reply of replies) expect(reply).toContain("Redacted");
  expect(JSON.stringify([replies, snapshot(shelf.root)])).not.toContain("made-up-1234");
});

test("types mark the files, wherever a person keeps them", async () => {
  const files = {
    "ops/chat.md": "---\ntype: mcp note\nServer: chat\n---\nMoved here.",
    "tools/mail/notes/a.md": "---\ntype: MCP Note\nbasis: inferred\n---\nBy its folder.",
    "mcp-servers/chat/diary.md": "---\ntype: Fact\n---\nNot a note.",
  };
  await using shelf = openShelf({ files });
  const claims = (await shelf.playbooks.servers()).map(({ name, notes }) => [name, notes.map((note) => note.claim)]);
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
  await using shelf = openShelf({ files });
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
    shelf.clock.now = new Date(shelf.clock.now.getTime() + 1000);
    await shelf.note(claim, more);
  }
  await shelf.write({ gotchas: ["Mind the quota."] });
  const before = snapshot(shelf.root);
  const { id, summary } = await shelf.playbooks.compact("chat");
  expect(snapshot(shelf.root)).toEqual(before);
  expect(summary).toContain("5 duplicate or superseded notes");
  await approveProposal(shelf.kb, id, "human:test");
  expect(await shelf.playbooks.compact("chat")).toBeUndefined();
  const { notes } = await shelf.playbooks.server("chat");
  expect(notes.map((note) => note.claim).reverse()).toEqual([0, 3, 4, 5, 6, 7, 8].map((at) => claims[at][0]));
  expect(notes.at(-1).tags).toEqual(["threads", "shape"]);
});

test("compaction keeps claims that differ only in the order of their words, or in a symbol", async () => {
  await using shelf = openShelf();
  const claims = ["Pass the id, not the name.", "Pass the name, not the id.", "Join with /", "Join with |"];
  for (const claim of [
    ...claims,
    "Long uploads time out in the morning",
    "Long uploads often time out in the morning",
  ]) {
    shelf.clock.now = new Date(shelf.clock.now.getTime() + 1000);
    await shelf.note(claim);
  }
  expect((await shelf.playbooks.compact("chat")).reasons).toEqual([
    expect.stringMatching(/long-uploads-time-out.*: a near duplicate/),
  ]);
});

test("confirming a note reaches every doubtful copy, keeps the new labels, and revives nothing", async () => {
  const note = (fields, claim) => `---\ntype: MCP Note\nkind: behavior\n${fields}\n---\n${claim}`;
  const files = {
    "mcp-servers/chat/notes/a.md": note("tags: [old]", "Slow."),
    "mcp-servers/chat/notes/b.md": note("tags: [old]\npossibly_stale: true", "Slow."),
    "mcp-servers/chat/notes/c.md": note("status: deprecated\npossibly_stale: true", "Retired."),
  };
  await using shelf = openShelf({ files });
  expect(await shelf.note("Slow.", { topic: "speed", tags: ["new"] })).toStartWith(
    "Confirmed /mcp-servers/chat/notes/b.md:",
  );
  expect((await shelf.playbooks.server("chat")).notes.find(({ topic }) => topic === "speed")).toMatchObject({
    tags: ["old", "new"],
    stale: undefined,
  });
  await expect(shelf.note("Retired.")).rejects.toThrow("c.md, which is marked deprecated");
});
