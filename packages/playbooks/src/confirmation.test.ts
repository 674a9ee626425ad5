import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { snapshot, writeFiles } from "../../../test/support/scratch.ts";
import { confirmed, openPlaybooks, tokenIn } from "./playbooks.fixture.ts";

const request = { server: "chat", manifest: { gotchas: ["One."], meta: { summary: "Chat." } } };
const PLAYBOOK = "mcp-servers/chat/playbook.md";

test("a preview writes nothing, and its token works once", async () => {
  await using fixture = openPlaybooks();
  const preview = await fixture.playbooks.writeManifest(request);
  expect(preview).toContain("+- One.");
  expect(snapshot(fixture.root)).toEqual({});
  const reordered = { manifest: { meta: request.manifest.meta, gotchas: ["One."] }, server: "chat" };
  const both = await Promise.allSettled([1, 2].map(() => fixture.playbooks.writeManifest(reordered, tokenIn(preview))));
  expect(both.map((result) => result.value ?? result.reason.message)).toEqual([
    `Wrote /${PLAYBOOK}.`,
    expect.stringContaining("already used"),
  ]);
});

test("a token is bound to its time, its action, its content and the files", async () => {
  await using fixture = openPlaybooks();
  const { playbooks, clock } = fixture;
  const token = async () => tokenIn(await playbooks.writeManifest(request));
  const old = await token();
  clock.now = new Date(clock.now.getTime() + 5 * 60_000);
  await expect(playbooks.writeManifest(request, old)).rejects.toThrow("expired");
  await expect(playbooks.restoreManifest("chat", await token())).rejects.toThrow("given for librarian_manifest_write");
  await expect(playbooks.writeManifest({ ...request, server: "mail" }, await token())).rejects.toThrow("differ");
  await expect(playbooks.writeManifest({ ...request, manifest: { gotchas: ["Two."] } }, await token())).rejects.toThrow(
    "differ",
  );
  const early = await token();
  writeFiles(fixture.root, { [PLAYBOOK]: "Mine." });
  await expect(playbooks.writeManifest(request, early)).rejects.toThrow("changed since the preview");
  await expect(playbooks.writeManifest(request)).rejects.toThrow("is in the way");
  expect(snapshot(fixture.root)).toEqual({ [`/${PLAYBOOK}`]: "Mine." });
});

test("the person's no wins over a valid token", async () => {
  await using fixture = openPlaybooks();
  const answer = async (ask) =>
    fixture.playbooks.writeManifest(request, { ...tokenIn(await fixture.playbooks.writeManifest(request)), ask });
  await expect(answer(async () => false)).rejects.toThrow("did not allow");
  expect(snapshot(fixture.root)).toEqual({});
  expect(await answer(async (question) => question.includes("+- One."))).toStartWith("Wrote");
});

test("diff and restore follow the history, and never discard a person's edit", async () => {
  await using fixture = openPlaybooks();
  const { playbooks } = fixture;
  const file = () => readFileSync(join(fixture.root, PLAYBOOK), "utf8");
  const restore = () => confirmed((token) => playbooks.restoreManifest("chat", token));
  await expect(playbooks.manifestDiff("chat")).rejects.toThrow("has no manifest");
  await fixture.write({ gotchas: ["One."] });
  const first = file();
  await expect(restore()).rejects.toThrow("no earlier version");
  await expect(playbooks.writeManifest(request)).rejects.toThrow("overwrite=true");
  await fixture.write({ gotchas: ["Two."] });
  const second = file();
  expect(await playbooks.manifestDiff("chat")).toContain("-- One.\n+- Two.");
  await restore();
  expect(file()).toBe(first);
  await restore();
  expect(file()).toBe(second);
  writeFiles(fixture.root, { [PLAYBOOK]: `${second}- Three.\n` });
  expect(await playbooks.help("chat", "manifest")).toBe('gotchas = [\n  "Two.",\n  "Three.",\n]\n');
  expect(await playbooks.manifestDiff("chat")).toMatch(/^Edited outside.*\+- Three/s);
  await expect(restore()).rejects.toThrow("would lose that edit");
});

test("a new seed is written at once; replacing, a batch and removal are gated", async () => {
  await using fixture = openPlaybooks();
  const { playbooks } = fixture;
  const seed = {
    server: "chat",
    category: "Comms",
    tools: [{ name: "send", required: ["to"], properties: { to: "an id" } }],
  };
  expect(await playbooks.seed(seed)).toBe("Seeded chat: 1 tool.");
  await fixture.note("Needs an id.", { tool: "send" });
  await expect(playbooks.seed(seed)).rejects.toThrow("overwrite=true");
  const replacement = { server: "Chat", tools: [{ name: "post" }], overwrite: true };
  expect(await confirmed((token) => playbooks.seed(replacement, token))).toContain("1 note flagged");
  const batch = [{ server: "mail", tools: [] }, seed];
  const preview = await playbooks.seedBatch(batch);
  expect(preview).toMatch(/- chat \(REPLACES the seeded list of 1 tool\).*\n- mail \(new\)/);
  expect(await playbooks.list()).not.toContain("mail");
  await playbooks.seedBatch(batch, tokenIn(preview));
  expect(await playbooks.list("COMMS")).toStartWith("## comms\n- chat (1 tool, seeded, 1 note): send\n\n");
  expect(await confirmed((token) => playbooks.removeSeed("chat", token))).toContain("Kept: 1 note");
  expect((await playbooks.server("chat")).list).toBeUndefined();
  await expect(playbooks.seedBatch([seed, { ...seed, server: "CHAT" }])).rejects.toThrow("given twice");
});

test.each(["../../x", ".hidden", "a/b", "", "a\nb", "x".repeat(200), "Librarian"])(
  "%j is no server name",
  async (server) => {
    await using fixture = openPlaybooks();
    await expect(fixture.playbooks.seed({ server, tools: [] })).rejects.toThrow(/not a server name|reserved/);
    await expect(fixture.playbooks.writeManifest({ ...request, server })).rejects.toThrow(/not a server name|reserved/);
    await expect(fixture.note("A claim.", { server })).rejects.toThrow(/not a server name|reserved/);
    expect(snapshot(fixture.root)).toEqual({});
  },
);

test("a field that a model fills in with nothing does not spoil the call", async () => {
  await using fixture = openPlaybooks();
  const request = { server: "chat", manifest_toml: 'gotchas = ["a"]', manifest: {} };
  const preview = await fixture.playbooks.writeManifest(request);
  expect(await fixture.playbooks.writeManifest({ ...request, overwrite: false }, tokenIn(preview))).toStartWith(
    "Wrote",
  );
});

test("a removal's preview says when a person's words would go", async () => {
  const files = { "mcp-servers/chat/tools.md": "---\ntype: MCP Tools\n---\n## send\n\nAsk Ops first." };
  await using fixture = openPlaybooks({ files });
  expect(await fixture.playbooks.removeSeed("chat")).toContain("What a person wrote");
});

test("a name with a slash can be seeded only if a client lists it", async () => {
  await using fixture = openPlaybooks();
  const seed = { server: "example.test/team/chat", tools: [{ name: "send" }] };
  await expect(fixture.playbooks.seed(seed)).rejects.toThrow("not a server name");
  fixture.configure({ [seed.server]: { command: "never-started" } });
  await fixture.playbooks.seed(seed);
  expect((await fixture.playbooks.server(seed.server)).list.path).toMatch(/^\/mcp-servers\/[\w-]+\/tools\.md$/);
});
