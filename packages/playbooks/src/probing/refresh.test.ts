import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";
import { openPlaybooks, scriptedServer, tool } from "../playbooks.fixture.ts";

const text = { type: "string" };
const states = ({ outcomes }) => Object.fromEntries(outcomes.map(({ server, state }) => [server, state]));

test("a server is indexed once, and a reordered one writes nothing", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({ tools: [tool("send", { to: text, body: text }), tool("read")], pageSize: 1 });
  fixture.configure({ chat: chat.entry });
  expect(await fixture.playbooks.list()).toContain("chat ⚠ Not probed yet");
  expect((await fixture.playbooks.refresh()).text).toContain("- chat: indexed, 2 tools");
  const files = snapshot(fixture.root);
  expect(files["/mcp-servers/chat/tools.md"]).toContain("## send\n\n> Does send.\n\n- `to` (string, required)");
  fixture.clock.now = new Date("2026-04-01");
  chat.set({ tools: [tool("read"), tool("send", { body: text, to: text })] });
  expect(states(await fixture.playbooks.refresh("CHAT"))).toEqual({ chat: "unchanged" });
  expect(snapshot(fixture.root)).toEqual(files);
  expect(fixture.kb.history()).toHaveLength(1);
});

test("drift flags the notes on that tool alone, until one is observed again", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({ tools: [tool("send", { to: text }), tool("read")] });
  fixture.configure({ chat: chat.entry });
  await fixture.playbooks.refresh();
  await fixture.note("Takes a channel name.", { tool: "mcp__chat__send" });
  await fixture.note("Call read before send.");
  await fixture.note("Is slow.", { tool: "read" });
  await fixture.note("A resend is ignored.");
  chat.set({ tools: [tool("send", { to: { type: "integer" } }), tool("read", {}, "New words.")] });
  expect((await fixture.playbooks.refresh()).text).toContain(
    "2 notes flagged as possibly stale; send: to went from string",
  );
  const stale = async () =>
    (await fixture.playbooks.server("chat")).notes.filter((note) => note.stale).map((note) => note.claim);
  expect((await stale()).sort()).toEqual(["Call read before send.", "Takes a channel name."]);
  expect(await fixture.playbooks.help("chat")).toContain(
    "⚠ possibly stale: send changed: to went from string to integer",
  );
  expect(await fixture.note("takes a channel name", { tool: "send" })).toStartWith("Confirmed");
  expect(await stale()).toEqual(["Call read before send."]);
});

test("a person's remarks and frontmatter outlast a refresh", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({ tools: [tool("read"), tool("send", { to: text })] });
  fixture.configure({ chat: chat.entry });
  await fixture.playbooks.refresh();
  const file = "mcp-servers/chat/tools.md";
  const edited = `${readFileSync(join(fixture.root, file), "utf8")}\nAsk Ops first.\n`
    .replace("source:", "zip: 01234 # mine\nsource:")
    .replace("## send", "Reads are free.\n\n## send");
  writeFiles(fixture.root, { [file]: edited.replaceAll("\n", "\r\n") });
  expect(states(await fixture.playbooks.refresh())).toEqual({ chat: "unchanged" });
  chat.set({ tools: [tool("send", { to: text, cc: text })] });
  await fixture.playbooks.refresh();
  const after = readFileSync(join(fixture.root, file), "utf8");
  for (const kept of ["zip: 01234 # mine\r\n", "required)\r\n\r\nAsk Ops first.", "Reads are free."])
    expect(after).toContain(kept);
  expect(states(await fixture.playbooks.refresh())).toEqual({ chat: "unchanged" });
});

test("a person's code, headings, quotations and list items in tools.md are not taken for the server's", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({ tools: [tool("send", { to: text })] });
  fixture.configure({ chat: chat.entry });
  await fixture.playbooks.refresh();
  const file = "mcp-servers/chat/tools.md";
  const read = () => readFileSync(join(fixture.root, file), "utf8");
  const above = "Ops wrote:\n\n> Be brief.";
  const below =
    "- `thread` (undocumented): works\n\n```sh\n## step\n- `x` (string)\n```\n\n## Mine\n\n> Quoted.\n\n- `y` (string)";
  writeFiles(fixture.root, { [file]: `${read().replace("## send", `${above}\n\n## send`)}\n${below}\n` });
  expect(states(await fixture.playbooks.refresh())).toEqual({ chat: "unchanged" });
  for (const tools of [[tool("send", { cc: text })], [tool("read")], [tool("list")]]) {
    chat.set({ tools });
    expect(states(await fixture.playbooks.refresh())).toEqual({ chat: "updated" });
    for (const kept of [above, below]) expect(read().split(kept)).toHaveLength(2);
  }
});

test("a failed probe keeps the last list and says why, and no credential is stored or shown", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({ fault: "echo" });
  const args = [...chat.entry.args, "--api-key", "opensesame"];
  fixture.configure({ chat: { ...chat.entry, args, env: { SERVICE_KEY: "swordfish" } } });
  await fixture.playbooks.refresh();
  const files = snapshot(fixture.root);
  chat.set({ fault: "crash" });
  const replies = [
    (await fixture.playbooks.refresh()).text,
    await fixture.playbooks.help("chat"),
    await fixture.playbooks.list(),
  ];
  for (const reply of replies) expect(reply).toContain("exited with code 3");
  expect(snapshot(fixture.root)).toEqual(files);
  const everyFile = readdirSync(fixture.root, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = everyFile.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect([...replies, ...stored].join()).not.toMatch(/opensesame|swordfish/);
  chat.set({ fault: "echo" });
  await fixture.playbooks.refresh();
  expect(await fixture.playbooks.help("chat")).not.toContain("⚠");
});

test("servers that hang or flood hold up no other, and end on close", async () => {
  const fixture = openPlaybooks();
  const pidFile = join(scratch(), "pids");
  const faulty = (fault) => scriptedServer({ fault, pidFile }).entry;
  fixture.configure({
    hangs: faulty("hang"),
    floods: faulty("flood"),
    good: scriptedServer({ tools: [tool("a")] }).entry,
  });
  const soFar = await eventually(async () => {
    const refreshed = await fixture.playbooks.refresh(undefined, { waitMs: 20 });
    return refreshed.outcomes.filter(({ state }) => state === "running").length === 1 && refreshed;
  });
  expect(states(soFar)).toEqual({ floods: "failed", hangs: "running", good: "indexed" });
  expect(soFar.text).toContain("Repeat this call");
  await fixture[Symbol.asyncDispose]();
  const pids = readFileSync(pidFile, "utf8").trim().split("\n");
  expect(pids).toHaveLength(3);
  await eventually(
    () => !/^\s*[^Z\s]/m.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pids.join()]).stdout.toString()),
  );
});

test("unapproved and disabled servers never start, and a bad file spoils nothing", async () => {
  await using fixture = openPlaybooks();
  const pidFile = join(scratch(), "pids");
  const { entry } = scriptedServer({ pidFile });
  const good = scriptedServer({ tools: [tool("a"), tool("hidden")] }).entry;
  const toml = (name, { command, args }, more) =>
    `[mcp_servers.${name}]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\n${more}\n`;
  writeFiles(fixture.project, { ".mcp.json": JSON.stringify({ mcpServers: { cloned: entry } }) });
  writeFiles(fixture.home, {
    ".cursor/mcp.json": "{ nope",
    ".codex/config.toml":
      toml("off", entry, "enabled = false") + toml('"acme/a b"', good, 'disabled_tools = ["hidden"]'),
  });
  fixture.configure({
    librarian: entry,
    alias: scriptedServer({ name: "librarian", tools: [tool("memory_add")] }).entry,
  });
  const refreshed = await fixture.playbooks.refresh(undefined, { project: fixture.project });
  expect(states(refreshed)).toEqual({ "acme/a b": "indexed", alias: "skipped", cloned: "skipped", off: "skipped" });
  expect(refreshed.text).toContain(".cursor/mcp.json");
  expect(existsSync(pidFile)).toBe(false);
  expect((await fixture.playbooks.list(undefined, fixture.project)).match(/^- .*/gm)).toEqual([
    "- acme/a b (1 tool): a",
  ]);
  expect(await fixture.note("Works.", { server: "acme/a b" })).toMatch(/\/mcp-servers\/acme-a-b-\w{6}\/notes\//);
});
