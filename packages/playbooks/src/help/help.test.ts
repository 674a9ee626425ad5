import { expect, test } from "bun:test";
import { confirmed, openPlaybooks, scriptedServer, tool } from "../playbooks.fixture.ts";
import { byteLength, paged } from "./budget.ts";

const ids = (hits) => [...hits.matchAll(/^\d+\. (.*)/gm)].map((hit) => hit[1]);

async function chatPlaybooks() {
  const fixture = openPlaybooks();
  const channel = { type: "string", description: "The room's identifier" };
  const send = tool("chat_send", { channel, mode: { enum: ["now", "later"] } }, "Delivers text.\n1. not a hit");
  const tools = [
    send,
    tool("chat_send_many", {}, "Like chat_send, chat send, for many: send send."),
    tool("file_get"),
    tool("file_put"),
  ];
  fixture.configure({ chat: scriptedServer({ tools, instructions: "Team chat for small companies. Be kind." }).entry });
  await fixture.playbooks.refresh();
  await fixture.write({
    gotchas: ["Ids are not names."],
    tool_categories: [{ name: "Write", tools: ["chat_send", "chat_gone"] }],
    workflows: [{ title: "Reply", body: "Use chat_send with a parent." }],
    topics: [{ name: "rate_limits", title: "Limits", body: "Back off on throttling." }],
    tool_aliases: [{ tool: "chat_send", phrases: ["post an announcement"] }],
  });
  await fixture.note("Maybe needs a scope.", { tool: "chat_send", basis: "inferred" });
  await fixture.note("Silent when uninvited.", { tool: "chat_send", topic: "rate_limits" });
  await fixture.note("Down on Sundays.");
  return fixture;
}

test("help gives curated content, tools, observed notes and inferred ones in that order, and topics", async () => {
  await using fixture = await chatPlaybooks();
  const help = (topic) => fixture.playbooks.help("Chat", topic);
  const overview = await help();
  expect(overview.match(/^#+ .*/gm).join("|")).toBe(
    "# chat|## Gotchas|## Workflows|### Reply|## Topics|## Tools|### Write|### file|### other|" +
      "## Observed notes|## Inferred notes (not confirmed)",
  );
  for (const part of [
    "Team chat for small companies.\n",
    "- chat_send(channel, mode): Delivers",
    "does not list: chat_gone",
  ]) {
    expect(overview).toContain(part);
  }
  expect(await help("Rate limits")).toMatch(/Back off.*Silent when uninvited\. \(behavior, 2026-03-01\)$/s);
  expect(await help("chat_send")).toMatch(/one of: "now", "later".*workflows: Reply.*Silent.*Maybe/s);
  expect(await help("manifest_schema")).toContain("before the first header");
  expect(JSON.parse(await help("manifest_json")).gotchas).toEqual(["Ids are not names."]);
  await expect(help("chat_sned")).rejects.toThrow(/rate_limits.*chat_send/);
  await expect(fixture.playbooks.help("chats")).rejects.toThrow("Did you mean chat?");
  expect(await fixture.playbooks.help("LIBRARIAN")).toContain("### Call another server's tool");
});

test("search covers names, descriptions, arguments, aliases and notes, and a hit is enough to call", async () => {
  await using fixture = await chatPlaybooks();
  const first = async (query) => ids(await fixture.playbooks.search(query))[0];
  for (const query of [
    "chat_send",
    "mcp__chat__chat_send",
    "deliver",
    "room identifier",
    "announcement",
    "uninvited",
  ]) {
    expect([query, await first(query)]).toEqual([query, "chat/chat_send"]);
  }
  expect(await first("sundays")).toStartWith("/mcp-servers/chat/notes/");
  expect(await first("throttling")).toBe("/mcp-servers/chat/playbook.md");
  expect((await fixture.playbooks.search("chat_send", 1)).split("\n\n")[0].split("\n   ")).toEqual([
    "1. chat/chat_send",
    "Delivers text. 1. not a hit",
    'Requires: channel (string) The room\'s identifier; mode (string "now"|"later")',
    "Note: Silent when uninvited.",
    "Inferred note: Maybe needs a scope.",
    "Gotcha: Ids are not names.",
    "Note: Down on Sundays.",
  ]);
  expect(await fixture.playbooks.search('zebra" AND (')).toStartWith("No tool matches");
  await confirmed((token) => fixture.playbooks.removeSeed("chat", token));
  expect(await first("announcement")).toBe("chat/chat_send");
  expect(await fixture.playbooks.search("chat_send", 1)).toContain("Requires: not recorded");
  expect(await first("file_put")).toBeUndefined();
});

test("a huge server, in any script, stays within one result, and paging reaches all of it", async () => {
  const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
  const long = "很长的说明 about the thing ".repeat(40);
  const note = (at) => [
    `mcp-servers/chat/notes/${at}.md`,
    `---\ntype: MCP Note\ntool: group0_action_0\n---\n${at} ${long}`,
  ];
  await using fixture = openPlaybooks({ files: Object.fromEntries(many(40, note)) });
  const { playbooks } = fixture;
  const properties = Object.fromEntries(many(8, (at) => [`argument_${at}`, long.slice(0, 200)]));
  const spec = (at) => ({
    name: `group${at % 9}_action_${at}`,
    description: long,
    properties,
    required: Object.keys(properties),
  });
  await playbooks.seed({ server: "chat", tools: many(200, spec) });
  const others = many(80, (at) => ({ server: `server-${at}`, summary: long, tools: [] }));
  await confirmed((token) => playbooks.seedBatch(others, token));
  await fixture.write({
    gotchas: many(30, () => long),
    workflows: many(30, (at) => ({ title: `w${at}`, body: long })),
  });
  const [list, help, hits] = [
    await playbooks.list(),
    await playbooks.help("chat"),
    await playbooks.search("group0_action_0 thing"),
  ];
  for (const result of [list, help, hits]) expect(byteLength(result)).toBeLessThanOrEqual(10_000);
  expect(list.match(/^- /gm)).toHaveLength(81);
  expect(help).toMatch(/more: topic "gotchas".*group8: .*more: topic "notes"/s);
  expect(hits.match(/argument_7/g)).toHaveLength(10);
  expect((await playbooks.search("thing", 1000)).length).toBeLessThan(40_000);
  const all = await playbooks.help("chat", "tools");
  let read = "";
  for (let offset = 0; !Number.isNaN(offset); ) {
    const page = paged(all, offset);
    expect(byteLength(page)).toBeLessThanOrEqual(10_000);
    offset = Number(/offset (\d+)\.\]$/.exec(page)?.[1]);
    read += page.replace(/\n\[Characters.*$/, "");
  }
  expect(read).toBe(all);
  expect(all.match(/^- group/gm)).toHaveLength(200);
});

test("help gives the format for a new server, a tool by its client's name, and the way to a cut note", async () => {
  await using fixture = openPlaybooks();
  expect(await fixture.playbooks.help("vendor", "manifest_schema")).toContain("[[workflows]]");
  await fixture.playbooks.seed({ server: "chat", tools: [{ name: "send", required: ["channel"] }] });
  await fixture.note("Long. ".repeat(100), { tool: "send" });
  expect(await fixture.playbooks.help("chat", "mcp__chat__send")).toMatch(/channel.*Observed notes/s);
  expect(await fixture.playbooks.help("chat")).toContain('"notes" for the notes in full');
});

test("a text that fills one result is not paged", () => {
  const full = "line\n".repeat(2000);
  expect(paged(full)).toBe(full);
  expect(paged(full.repeat(2))).toContain("Continue with offset");
});
