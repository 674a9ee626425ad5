import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hookChecks, integrate } from "./index.ts";
import { scratchUser } from "./installation.fixture.ts";

const OURS = /^\.librarian/;
const BOTH = { clients: ["claude-code", "codex"], hooks: true };
const SETTINGS = ".claude/settings.json";
const OWN_HOOK = '{ "hooks": [ { "type": "command", "command": "my-hook" } ] }';
const HOMES = {
  "no files": {},
  "empty files": { [SETTINGS]: "", ".codex/hooks.json": "{}\n", ".hermes/config.yaml": "" },
  "empty lists": {
    [SETTINGS]: '{\n  "hooks": {},\n  "permissions": {\n    "allow": []\n  }\n}\n',
    ".codex/hooks.json": '{"hooks":{"SessionStart":[]}}',
    ".hermes/config.yaml": "plugins:\n  enabled: []\n",
  },
  "empty keys": { ".hermes/config.yaml": "plugins: # none\nmodel: m\n" },
  "the user's own hooks and rules": {
    [SETTINGS]: `\ufeff{\r\n\t// mine\r\n\t"hooks": {\r\n\t\t"SessionStart": [\r\n\t\t\t${OWN_HOOK}, // first\r\n\t\t]\r\n\t},\r\n\t"permissions": { "allow": ["Bash(ls)", "mcp__librarian__memory_read"] }\r\n}`,
    ".codex/hooks.json": `{"hooks": {"UserPromptSubmit": [${OWN_HOOK}]}}`,
    ".hermes/config.yaml": "plugins:\n  enabled:\n    - mine  # keep\n",
    ".omp/agent/extensions/mine.ts": "",
  },
};
const results = ({ outcomes }) => [...new Set(outcomes.map((outcome) => outcome.result))];
const hookFiles = (user) =>
  Object.entries(user.state(OURS))
    .filter(([, [, text]]) => text && /hook[" ,]+(claude-code|codex|hermes|omp)/.test(text))
    .map(([path]) => path);
const moved = ({ installation }) => ({
  ...installation,
  server: { command: "/bun", args: ["/it's/librarian.js", "mcp"] },
});

describe.each(Object.entries(HOMES))("in a home with %s", (_name, files) => {
  test("hooks are added once, and --remove leaves every byte as it was, even after Librarian has moved", () => {
    const user = scratchUser(files);
    const before = user.state();
    expect(results(integrate(user.installation, BOTH))).toEqual(["changed"]);
    expect(hookFiles(user)).toEqual([
      SETTINGS,
      ".codex/hooks.json",
      ".hermes/plugins/librarian/__init__.py",
      ".omp/agent/extensions/librarian.js",
    ]);
    expect(user.config(".hermes/config.yaml").plugins.enabled).toContain("librarian");
    expect(user.findings()).toEqual([]);
    expect(results(integrate(user.installation, BOTH))).toEqual(["unchanged"]);

    integrate(moved(user));
    for (const file of hookFiles(user)) expect(user.text(file)).not.toContain("/opt/l/");
    user.write({ ".hermes/plugins/librarian/__pycache__/a.pyc": "" });
    integrate(user.installation, { remove: true });
    expect(user.state(OURS)).toEqual(before);
    expect(existsSync(user.at(".librarian/registrations.json"))).toBe(false);
  });

  test("--no-hooks takes out the hooks and rules alone", () => {
    const user = scratchUser(files);
    integrate(user.installation, { clients: BOTH.clients });
    const registered = user.state(OURS);
    integrate(user.installation, { hooks: true });
    integrate(user.installation, { hooks: false });
    integrate(user.installation);
    expect(user.state(OURS)).toEqual(registered);
  });
});

test("nothing is added unasked, nor to a client that was connected after the yes", async () => {
  const user = scratchUser({}, ["omp"]);
  integrate(user.installation);
  expect(hookFiles(user)).toEqual([]);
  integrate(user.installation, { hooks: true });
  integrate(user.installation, { clients: ["claude-code"] });
  expect(hookFiles(user)).toEqual([".omp/agent/extensions/librarian.js"]);
  expect(await hookChecks(user.installation)).toMatchObject([
    { detail: expect.stringContaining("off in Claude Code;") },
  ]);
});

test("workers' and isolated profiles get no hooks, and lose those that a clone brought", () => {
  const user = scratchUser({ ".hermes/profiles/work/SOUL.md": "" }, ["hermes"]);
  integrate(user.installation, { hooks: true });
  const ordinary = hookFiles(user);
  expect(ordinary).toEqual([".hermes", ".hermes/profiles/work"].map((path) => `${path}/plugins/librarian/__init__.py`));
  expect(user.config(".hermes/profiles/librarian/config.yaml").plugins?.enabled ?? []).toEqual([]);
  user.write({ ".hermes/profiles/scout/plugins/librarian/__init__.py": user.text(ordinary[0]) });
  integrate(user.installation);
  expect(hookFiles(user)).toEqual(ordinary);
});

test("an update restores a lost hook, but not a rule that the user took out", () => {
  const user = scratchUser();
  integrate(user.installation, BOTH);
  rmSync(user.at(".codex/hooks.json"));
  user.change(SETTINGS, '"mcp__librarian__memory_add",', "");
  expect(user.findings()).toMatchObject([
    { name: "Claude Code: hooks", status: "warn", detail: expect.stringContaining("lacks mcp__librarian__memory_add") },
    { name: "Codex: hooks", status: "fail" },
  ]);
  integrate(user.installation);
  expect(user.findings()).toMatchObject([{ name: "Claude Code: hooks" }]);
  integrate(user.installation, { hooks: true });
  expect(user.findings()).toEqual([]);
});

test("doctor says when hooks are switched off, and a file of the user's is not overwritten", () => {
  const user = scratchUser({ [SETTINGS]: '{"disableAllHooks": true}', ".omp/agent/extensions/librarian.js": "mine" });
  integrate(user.installation, BOTH);
  expect(user.findings()).toMatchObject([
    { status: "fail", detail: expect.stringContaining("is not Librarian's") },
    { status: "warn", detail: expect.stringContaining("disableAllHooks") },
  ]);
  integrate(user.installation, { remove: true });
  expect(user.text(".omp/agent/extensions/librarian.js")).toBe("mine");
});

test("a removal that a broken file has stopped is finished by the next one", () => {
  const user = scratchUser({ [SETTINGS]: "{}\n" });
  integrate(user.installation, BOTH);
  const hooked = user.text(SETTINGS);
  user.write({ [SETTINGS]: `${hooked},` });
  expect(results(integrate(user.installation, { remove: true }))).toContain("failed");
  user.write({ [SETTINGS]: hooked });
  integrate(user.installation, { remove: true });
  expect(user.text(SETTINGS)).toBe("{}\n");
});

test("removal takes Codex's trust in our hooks out, and keeps that in the user's", () => {
  const user = scratchUser({ ".codex/hooks.json": `{"hooks": {"SessionStart": [${OWN_HOOK}]}}` });
  const trust = (group) =>
    `\n[hooks.state."${user.at(".codex/hooks.json")}:session_start:${group}:0"]\ntrusted_hash = "x"\n`;
  user.write({ ".codex/config.toml": `model = "m"\n${trust(0)}` });
  const before = user.state();
  integrate(user.installation, BOTH);
  user.write({ ".codex/config.toml": user.text(".codex/config.toml") + trust(1) });
  integrate(user.installation, { remove: true });
  expect(user.state(OURS)).toEqual(before);
});

test("the Claude Code plugin has the same events, and allows the same tools", () => {
  const user = scratchUser();
  integrate(user.installation, BOTH);
  const { hooks, permissions } = user.config(SETTINGS);
  const plugin = JSON.parse(readFileSync(join(import.meta.dir, "../plugin/hooks/hooks.json"), "utf8")).hooks;
  const matchers = (events) => Object.entries(events).map(([event, [group]]) => [event, group.matcher]);
  expect(matchers(plugin)).toEqual(matchers(hooks));
  const tools = permissions.allow.map((rule) => rule.replace("mcp__librarian__", ""));
  expect(plugin.PreToolUse[1].matcher).toBe(`^mcp__plugin_librarian_librarian__(${tools.join("|")})$`);
});
