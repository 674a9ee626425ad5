import { expect, test } from "bun:test";
import { join } from "node:path";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { repository, skill } from "../../../../packages/capabilities/src/catalog.fixture.ts";
import { startUpstream } from "../../../../packages/capabilities/src/upstreams/server.fixture.ts";
import { connect, librarian, offlineEnv } from "../../../../test/support/librarian.ts";
import { eventually, scratch, writeFiles } from "../../../../test/support/scratch.ts";

const workflow = "## Workflow\n\nMeasure the contrast first.\n\n### Tools\n\nSee references/ratios.md.\n\n";
const pack = {
  "skills/improve-ui/SKILL.md": skill("improve-ui", "Fixes contrast in an interface.", `# UI\n\n${workflow}## Notes\n`),
  "skills/improve-ui/references/ratios.md": "4.5 to 1",
  "skills/odd/SKILL.md": "No frontmatter at all.",
};

function newUser(files = {}) {
  const env = offlineEnv(scratch(), { HOME: scratch(files) });
  return { env, run: (...args) => librarian(args, { env }) };
}

async function watched(env, sdk) {
  const seen = [];
  const before = (client) => {
    client.fallbackNotificationHandler = async ({ method }) => void seen.push(method);
  };
  const session = await connect({ env, sdk, before });
  const tools = async () => (await session.client.listTools()).tools;
  const heard = (what) => eventually(() => seen.includes(`notifications/${what}/list_changed`));
  return Object.assign(session, { tools, heard, seen });
}

test("a skill is imported while a client is connected, then resolved, outlined and loaded by heading", async () => {
  const { env, run } = newUser();
  await using mcp = await watched(env, 1);
  const ours = async () => (await mcp.tools()).filter(({ name }) => /capabilit|upstreams/.test(name));
  expect(await ours()).toEqual([]);

  expect((await run("sources", "add", repository(pack).folder, "--root", "skills")).code).toBe(0);
  expect((await run("sources", "sync", "--json")).json()).toMatchObject({
    apply: false,
    sources: [{ items: [{ applied: false }, {}] }],
  });
  expect((await run("sources", "sync", "--apply")).stdout).toContain("imported   pack-improve-ui");
  await Promise.all([mcp.heard("tools"), mcp.heard("resources")]);
  expect(await ours()).toHaveLength(6);
  expect(JSON.stringify(await ours()).length).toBeLessThanOrEqual(3600);

  const id = "pack-improve-ui";
  const { primary } = JSON.parse(await mcp.call("librarian_resolve_capabilities", { task: "Fix the contrast" }));
  expect(primary).toMatchObject({ id, reviewStatus: "unreviewed" });
  expect(await mcp.call("librarian_load_capability", { id, ...primary.entrypoints[0] })).toEndWith(
    pack["skills/improve-ui/SKILL.md"],
  );
  expect(await mcp.call("librarian_search_capabilities", { query: "contrast" })).toStartWith(`1. ${id}\n`);
  const outline = await mcp.call("librarian_capability_info", { id, path: "SKILL.md", query: "measure" });
  expect(outline).toMatch(/1\. Workflow .*\n {3}linkedFiles: references\/ratios\.md/);
  expect(await mcp.call("librarian_load_capability", { id, path: "SKILL.md", heading: "workflow" })).toEndWith(
    `-->\n${workflow}`,
  );
  expect(await mcp.call("librarian_list_capabilities")).toStartWith("2 capabilities.");
  expect(await mcp.call("librarian_load_capability", { id: "improve-ui" })).toMatch(
    /^Error: .*Similar ids: pack-improve-ui/,
  );
  expect(await mcp.call("librarian_resolve_capabilities", { task: "x", taskMode: "nap" })).toStartWith(
    "Error: taskMode",
  );
});

test("installed skills are served as resources, and to the SDK's skills client, which checks their digests", async () => {
  const installed = Object.entries(pack).map(([path, text]) => [`.claude/${path}`, text]);
  const { env, run } = newUser({
    ...Object.fromEntries(installed),
    ".claude/skills/librarian/SKILL.md": skill("librarian"),
    ".librarian/catalog/capabilities/local/mine/SKILL.md": skill("mine"),
  });
  await run("sources", "add", "--installed");
  await run("sources", "sync", "--apply");
  await using mcp = await connect({ env });
  expect((await mcp.client.listResources()).resources.map(({ uri }) => uri)).toEqual([
    "skill://installed-improve-ui/SKILL.md",
    "skill://installed-improve-ui/references/ratios.md",
    "skill://installed-odd/SKILL.md",
    "skill://mine/SKILL.md",
  ]);
  const read = (uri) => mcp.client.readResource({ uri });
  expect((await read("skill://installed-odd/SKILL.md")).contents).toMatchObject([
    { text: pack["skills/odd/SKILL.md"] },
  ]);
  await expect(read("skill://installed-odd/SOURCE.json")).rejects.toThrow("not found");

  const client = new SkillsClient(mcp.client);
  const { skills } = await client.list();
  expect(skills.map(({ uri }) => uri)).toEqual([
    "skill://installed-improve-ui.skill/improve-ui/SKILL.md",
    "skill://mine/SKILL.md",
  ]);
  expect((await client.get(skills[0].uri)).skill).toEqual(skills[0]);
  expect(await client.read(skills[0], "references/ratios.md")).toMatchObject({ text: "4.5 to 1", verified: true });
});

test("an upstream appears when a person reviews it on the command line, and goes when its files change", async () => {
  using upstream = startUpstream();
  const { env, run } = newUser({ ".librarian/.env": `DB_URL=${upstream.url}\n` });
  await run("sources", "add", repository({ "db/mcp.json": '{"type": "mcp-remote", "url": "env:DB_URL"}' }).folder);
  await run("sources", "sync", "--apply");
  await using mcp = await watched(env, 1);
  expect(await mcp.call("pack-db__echo", { text: "hi" })).toStartWith("Error: The upstream pack-db is blocked.");
  expect((await run("review")).stdout).toStartWith("unreviewed       pack-db");

  const { stdout } = await run("review", "pack-db");
  expect(stdout).toContain('"url": "env:DB_URL"');
  expect((await run("review", "pack-db", "--reviewer", "Tester", "--hash", "sha256:0")).code).toBe(1);
  expect(upstream.requests).toBe(0);
  await run("review", "pack-db", "--reviewer", "Tester", "--hash", /Hash: (\S+)/.exec(stdout)[1]);
  await mcp.heard("tools");
  expect((await mcp.tools()).map(({ name }) => name)).toContain("pack-db__echo");
  expect(await mcp.call("pack-db.echo", { text: "hi" })).toBe("1: hi");
  expect(await mcp.call("librarian_list_upstreams")).toStartWith("- pack-db: available\n");

  writeFiles(join(env.HOME, ".librarian/catalog/capabilities/pack/db"), { "overrides/notes.md": "New." });
  expect(await mcp.call("pack-db__echo", { text: "hi" })).toContain("review-required");
  await expect(mcp.call("no_such_tool")).rejects.toThrow("There is no tool");
});

test("a source that cannot be read fails the command, and shows in the list", async () => {
  const source = JSON.stringify({ id: "gone", type: "git", url: "../nowhere" });
  const { run } = newUser({ ".librarian/catalog/sources/gone.json": source });
  const sync = await run("sources", "sync", "--json");
  expect([sync.code, sync.json().ok]).toEqual([1, false]);
  expect((await run("sources")).stdout).toContain("There is no Git repository");
});

test("a skill is read on the command line, and its text cannot steer the terminal", async () => {
  const text = skill("odd", '"Clears \\e[2J it."', "## Steps\r\n\r\n\tFirst \x1b[2J.\r\n\r\n## Notes\r\n");
  const { run } = newUser({ ".librarian/catalog/capabilities/local/odd/SKILL.md": text });
  expect((await run("capabilities")).stdout).toContain("Clears \\u001b[2J it.");
  const { stdout } = await run("capabilities", "load", "odd", "--heading", "steps");
  expect(stdout.trimEnd()).toBe("## Steps\r\n\r\n\tFirst \\u001b[2J.");
});
