import { expect, test } from "bun:test";
import { join } from "node:path";
import { scratch, snapshot } from "../../../test/support/scratch.ts";
import { importMcpLibrarian, isMcpLibrarianFolder } from "./import.ts";
import { openPlaybooks } from "./playbooks.fixture.ts";

const learned = (claim, more) =>
  JSON.stringify({
    timestamp: "2025-05-06T07:08:09.123456789Z",
    session_id: null,
    server: "chat",
    tool: null,
    kind: "tip",
    basis: "observed",
    claim,
    ...more,
  });
const tools = [
  { name: "send", description: "Sends.", arg_summary: { required: ["to"], properties: { to: "string: an id" } } },
  { name: "ping", arg_summary: null },
];
const data = {
  "config/manifests/chat.toml": '# Mine\n[meta]\nsummary = "Chat."\ngotchas = ["Misplaced."]\n',
  "config/manifests/chat.toml.bak": 'gotchas = ["Old."]',
  "config/manifests/mail.toml": "gotchas = [ unclosed",
  "data/learned/chat.jsonl": [
    learned("First.", { tool: "send", possibly_stale: true, tags: ["a"] }),
    "",
    "{torn",
    learned("Second."),
    learned("Second."),
  ].join("\r\n"),
  "cache/index.json": JSON.stringify({
    servers: {
      chat: {
        transport_descriptor: "npx chat --key swordfish",
        probe_status: "ok",
        category: "comms",
        summary: null,
        tools,
      },
      dead: { probe_status: { failed: "bad key swordfish" } },
      "../x": { probe_status: "seeded", tools },
    },
  }),
};

test("any of mcp-librarian's folders is recognised, and no other", () => {
  const folder = scratch(data);
  expect(
    ["", "config", "data", "cache", "config/manifests"].map((part) => isMcpLibrarianFolder(join(folder, part))),
  ).not.toContain(false);
  expect([scratch({ "index.json": "{}", "a.md": "" }), join(folder, "none")].map(isMcpLibrarianFolder)).toEqual([
    false,
    false,
  ]);
});

test("manifests, notes and tool lists come over, without command lines, and only once", async () => {
  await using fixture = openPlaybooks();
  const folder = scratch(data);
  const { edits, remarks } = await importMcpLibrarian(fixture.kb, folder);
  expect(snapshot(fixture.root)).toEqual({});
  expect(edits).toHaveLength(6);
  expect(remarks.join("\n")).toMatch(/not a server name.*\n.*mail.toml is kept as text.*\nLine 3 of .*not JSON\.$/);
  await fixture.kb.commit({ actor: "human:test", summary: "Import", edits });
  expect(JSON.stringify([remarks, snapshot(fixture.root)])).not.toContain("swordfish");
  expect(await fixture.playbooks.help("chat")).toMatch(
    /\(comms\).*Misplaced.*send\(to\).*First\. \(tip, 2025-05-06\) ⚠ possibly stale/s,
  );
  expect(await fixture.playbooks.help("chat", "manifest")).toContain("# Mine");
  expect(await fixture.playbooks.help("mail", "original")).toContain("gotchas = [ unclosed");
  expect((await importMcpLibrarian(fixture.kb, folder)).edits).toEqual([]);
});

test("a folder of Markdown that happens to have manifests is not taken for mcp-librarian's", () => {
  const files = { "manifests/app.toml": 'name = "app"', "README.md": "Mine." };
  expect(isMcpLibrarianFolder(scratch(files))).toBe(true);
  expect(isMcpLibrarianFolder(scratch({ ...files, "deploy.md": "How we deploy." }))).toBe(false);
});
