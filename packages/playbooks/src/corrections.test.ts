import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { scratch, snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { Cache } from "./cache.ts";
import { gotchasFor } from "./help/gotchas.ts";
import { openPlaybooks, scriptedServer, tool } from "./playbooks.fixture.ts";

const noteOf = async ({ playbooks }) => (await playbooks.server("chat")).notes[0];
const retype = ({ root }, path, old, typed) =>
  writeFiles(root, { [path.slice(1)]: readFileSync(join(root, path), "utf8").replace(old, typed) });

test("a note that is corrected or emptied by hand leaves its old claim nowhere", async () => {
  await using fixture = openPlaybooks();
  await fixture.note("Sundays are slow.");
  const { path } = await noteOf(fixture);
  retype(fixture, path, "Sundays are slow.", "Mondays are slow.");
  expect(path + readFileSync(join(fixture.root, path), "utf8")).not.toMatch(/sunday/i);
  expect((await noteOf(fixture)).claim).toBe("Mondays are slow.");
  await fixture.note("Another.", { kind: "tip" });
  retype(fixture, path, "Mondays are slow.", "");
  expect((await fixture.playbooks.server("chat")).notes.map(({ claim }) => claim)).toEqual(["Another."]);
});

test("a person corrects a note whose title and name hold its claim, then removes it", async () => {
  const path = "/mcp-servers/chat/notes/sundays-are-slow-0a1b2c3d.md";
  const text =
    '---\ntype: MCP Note\ntitle: "chat: Sundays are slow."\nbasis: inferred\nmine: 007\nformat: 1\n---\nSundays are slow.\n';
  await using fixture = openPlaybooks({ files: { [path.slice(1)]: text } });
  const corrections = fixture.playbooks.correctionsBy("human:tester");
  const shown = { server: "chat", path, was: "Sundays are slow." };
  await expect(corrections.correctNote({ ...shown, was: "Older.", claim: "New." })).rejects.toThrow(
    "has changed since",
  );
  await expect(corrections.correctNote({ ...shown, claim: " " })).rejects.toThrow("is empty");
  await corrections.correctNote({ ...shown, claim: "Mondays are slow." });
  const note = await noteOf(fixture);
  expect(note).toMatchObject({ claim: "Mondays are slow.", basis: "observed" });
  expect(JSON.stringify(snapshot(join(fixture.root, "mcp-servers")))).not.toMatch(/sunday/i);
  expect(readFileSync(join(fixture.root, note.path), "utf8")).toContain("mine: 007");
  expect(fixture.kb.history()[0].actor).toBe("human:tester");
  await corrections.removeNote({ server: "chat", path: note.path, was: note.claim });
  expect(fixture.kb.readFile(note.path)).toBeNull();
});

test("a person's manifest is saved only over the version that they saw", async () => {
  await using fixture = openPlaybooks();
  const corrections = fixture.playbooks.correctionsBy("human:tester");
  await corrections.saveManifest({ server: "chat", toml: 'gotchas = ["One."]', was: "" });
  const second = { server: "chat", toml: 'gotchas = ["Two."]' };
  await expect(corrections.saveManifest({ ...second, was: "" })).rejects.toThrow("has changed since");
  await corrections.saveManifest({ ...second, was: (await fixture.playbooks.detail("chat")).playbook.toml });
  expect((await fixture.playbooks.detail("chat")).playbook.manifest.gotchas).toEqual(["Two."]);
});

test("words added to an argument's line are kept, and a server's old words are not", async () => {
  await using fixture = openPlaybooks();
  const send = (to, cc) =>
    tool("send", { to: { type: "string", description: to }, cc: { type: "string", description: cc } });
  const chat = scriptedServer({ tools: [send("A channel.", "Copies. Slow.")] });
  fixture.configure({ chat: chat.entry });
  await fixture.playbooks.refresh();
  retype(fixture, "/mcp-servers/chat/tools.md", "A channel.", "A channel. Never #general.");
  chat.set({ tools: [send("A channel's id.", "Copies."), tool("other")] });
  await fixture.playbooks.refresh();
  expect((await fixture.playbooks.refresh()).outcomes[0].state).toBe("unchanged");
  const help = await fixture.playbooks.help("chat", "send");
  expect(help).toContain("On `to`: Never #general.");
  expect(help).not.toContain("Slow.");
});

test("the mark on a note clears when its tool returns", async () => {
  await using fixture = openPlaybooks();
  const chat = scriptedServer({});
  fixture.configure({ chat: chat.entry });
  const staleWith = async (...names) => {
    chat.set({ tools: names.map((name) => tool(name)) });
    await fixture.playbooks.refresh();
    return (await noteOf(fixture)).stale;
  };
  await fixture.note("Is slow.", { tool: "send" });
  await staleWith("send", "read");
  expect(await staleWith("read")).toContain("the tool is gone");
  expect(await staleWith("send", "read")).toBeUndefined();
});

test("two projects with different servers of one name are each served their own, and equal ones share", async () => {
  await using fixture = openPlaybooks();
  const { playbooks } = fixture;
  const [shop, blog, fork] = [scratch(), scratch(), scratch()];
  const listing = (name) => ({ mcpServers: { db: scriptedServer({ tools: [tool(name)] }).entry } });
  const projects = { [shop]: listing("orders"), [blog]: listing("posts"), [fork]: listing("orders") };
  writeFiles(fixture.home, { ".claude.json": JSON.stringify({ projects }) });
  for (const project of [shop, blog, fork, shop]) await playbooks.refresh(undefined, { project });
  const note = { server: "db", kind: "tip", basis: "observed" };
  await playbooks.note({ ...note, tool: "orders", claim: "In cents." }, shop);
  await playbooks.note({ ...note, tool: "mcp__db__posts", claim: "Drafts too." }, blog);
  const served = async (project) => {
    const { list, notes, problem } = await playbooks.server("db", project);
    return [list.tools[0].name, ...notes.map(({ tool, claim }) => `${tool}: ${claim}`), problem];
  };
  expect(await served(shop)).toEqual(["orders", "orders: In cents.", undefined]);
  expect(await served(fork)).toEqual(await served(shop));
  expect(await served(blog)).toEqual(["posts", "posts: Drafts too.", undefined]);
  const files = await fixture.kb.find({ type: ["MCP Tools", "MCP Note"] });
  const bundle = { find: () => files, read: (path) => fixture.kb.read(path) };
  const gotchasIn = (cwd) => gotchasFor(bundle, "mcp__db__posts", undefined, { cwd, home: fixture.home });
  expect(gotchasIn(join(blog, "src"))).toMatchObject([{ text: "Drafts too." }]);
  expect(gotchasIn(shop)).toEqual([]);
  expect(await playbooks.servers(blog)).toHaveLength(1);
  expect(await playbooks.search("orders", 10, blog)).not.toContain("db/orders");
}, 60_000);

test("a server that is not listed here is told by its client and project, or by the config's parse error", async () => {
  await using fixture = openPlaybooks();
  const { playbooks, project, home } = fixture;
  const config = JSON.stringify({ projects: { [project]: { mcpServers: { chat: scriptedServer({}).entry } } } });
  writeFiles(home, { ".claude.json": config });
  await expect(playbooks.refresh("chat")).rejects.toThrow(`Claude Code lists it only for ${project}`);
  await playbooks.refresh("chat", { project });
  expect((await playbooks.server("chat")).problem).toContain(`Claude Code lists it only for ${project}`);
  writeFiles(home, { ".claude.json": config.replace(":", " ") });
  expect((await playbooks.server("chat")).problem).toMatch(/cannot be read.*\.claude\.json: .*line 1/i);
});

test("a server whose script is missing is reported with that path and its config file", async () => {
  await using fixture = openPlaybooks();
  const script = join(fixture.project, "dist/index.js");
  fixture.configure({ chat: { command: process.execPath, args: [script] } });
  const { text } = await fixture.playbooks.refresh();
  expect(text).toContain(script);
  expect(text).toContain(`Its entry is in ${join(fixture.home, ".claude.json")}`);
});

test("a cache follows its bundle to a new root", () => {
  const bundle = { root: scratch() };
  const cache = new Cache(bundle, "probes");
  bundle.root = scratch();
  cache.write("key", 1);
  expect(new Cache({ root: bundle.root }, "probes").read("key", z.number())).toBe(1);
});
