import { expect, test } from "bun:test";
import { appendFileSync, chmodSync, mkdirSync, rmSync } from "node:fs";
import { checkInstallation, integrate } from "./index.ts";
import { scratchUser } from "./installation.fixture.ts";

const HERMES = ".hermes/config.yaml";
const OMP = ".omp/agent/mcp.json";
const HERMES_WORKER = ".hermes/profiles/librarian";
const OMP_WORKER = ".omp/profiles/librarian/agent";
const SETTINGS = ".librarian/.env";

function integrated(clients = ["codex"]) {
  const user = scratchUser({ [HERMES]: "model: {default: m}\n", ".hermes/profiles/scout/SOUL.md": "" });
  integrate(user.installation, { clients });
  return user;
}

const change = (path, from, to) => (user) => user.change(path, from, to);
const remove = (path) => (user) => rmSync(user.at(path), { recursive: true });
const append = (path, text) => (user) => appendFileSync(user.at(path), text);
const write = (path, text) => (user) => user.write({ [path]: text });
const copy = (from, to) => (user) => user.write({ [to]: user.text(from) });
const open = (path) => (user) => chmodSync(user.at(path), 0o644);

test.each([
  ["Settings file", "other users can read", open(SETTINGS)],
  ["Settings file", "OMP_AGENT_DIR", append(SETTINGS, `OMP_AGENT_DIR=~/${OMP_WORKER}\n`)],
  ["Settings file", "BUN_COMMAND", change(SETTINGS, "BUN_COMMAND=", "BUN_COMMAND=/gone")],
  ["Settings file", "HERMES_COMMAND", change(SETTINGS, "HERMES_COMMAND=", "HERMES_COMMAND=/gone")],
  ["Hermes profile default: server", "not registered", write(HERMES, "model: {default: m}\n")],
  ["Hermes profile default: server", "LIBRARIAN_AGENT_BACKEND is wrong", change(HERMES, ": hermes", ": omp")],
  ["Hermes profile default: server", "timeout is wrong", change(HERMES, "900", "30")],
  ["Hermes profile default: server", "args is wrong", change(HERMES, /.*--no-env-file\n/, "")],
  ["Hermes profile default: server", "librarian-okf belongs", append(HERMES, "  librarian-okf: {command: x}\n")],
  ["OMP profile default: server", "timeout is missing", change(OMP, /,\s+"timeout": \d+/, "")],
  ["OMP profile default: server", "does not start", write(OMP, '{"mcpServers": {"librarian": {"command": "x"}}}')],
  ["OMP profile default: server", "command is wrong", change(OMP, process.execPath, "/gone/bun")],
  ["Hermes profile default: routing skill", "does not exist", remove(".hermes/skills")],
  ["OMP profile default: routing skill", "not this version's", write(".omp/agent/skills/librarian/SKILL.md", "x")],
  ["Hermes profile scout: server", "isolated", copy(HERMES, ".hermes/profiles/scout/config.yaml")],
  ["Hermes worker profile", "does not exist", remove(HERMES_WORKER)],
  [
    "Hermes worker profile",
    "mcp_servers",
    change(`${HERMES_WORKER}/config.yaml`, "mcp_servers:", "mcp_servers:\n  x: {url: y}"),
  ],
  ["Hermes worker profile", "LIBRARIAN_RUN", append(`${HERMES_WORKER}/.env`, "LIBRARIAN_RUN=/x\n")],
  ["Hermes worker profile", "other users can read", open(`${HERMES_WORKER}/.env`)],
  [
    "Hermes worker profile: routing skill",
    "isolated",
    write(`${HERMES_WORKER}/skills/librarian/SKILL.md`, "memory_query"),
  ],
  ["OMP worker profile", "mcpServers", copy(OMP, `${OMP_WORKER}/mcp.json`)],
  ["OMP worker profile", "enableProjectConfig", change(`${OMP_WORKER}/config.yml`, "Config: false", "Config: true")],
  ["OMP worker profile", "mcpServers", write(`${OMP_WORKER}/mcp.json`, '{"mcpServers": {"x": {"command": "x"}}}')],
  ["Hermes worker profile", "mcp_servers", change(`${HERMES_WORKER}/config.yaml`, "  librarian-okf:", "  other:")],
  ["Codex", "not registered", write(".codex/config.toml", "")],
])("%s: doctor says %j, and integrate repairs it", (name, detail, damage) => {
  const user = integrated();
  damage(user);
  const damaged = user.state();
  expect(user.findings()).toEqual([
    { name, status: "fail", detail: expect.stringContaining(detail), remedy: expect.stringContaining("integrate") },
  ]);
  expect(user.state()).toEqual(damaged);
  integrate(user.installation);
  expect(user.findings()).toEqual([]);
});

test.each([
  ["enabled switches it off", append(HERMES, "    enabled: false\n"), { force: true }],
  ["cli leaves it out", append(HERMES, "  gh: {command: gh}\nplatform_toolsets: {cli: [gh]}\n"), { force: true }],
  ["disabledServers", change(OMP, "{", '{"disabledServers": ["librarian"],'), { force: true }],
  [
    "enabled switches it off",
    change(".codex/config.toml", "command =", "enabled = false\ncommand ="),
    { clients: ["codex"] },
  ],
])("switched off stays off, until an option says otherwise: %s", (detail, switchOff, options) => {
  const user = integrated();
  switchOff(user);
  const off = user.state();
  integrate(user.installation);
  expect(user.state()).toEqual(off);
  expect(user.findings()).toMatchObject([{ status: "warn", detail: expect.stringContaining(detail) }]);
  integrate(user.installation, options);
  expect(user.findings()).toEqual([]);
});

test("an entry that is switched off is still kept in order", () => {
  const user = integrated();
  append(HERMES, "    enabled: false\n")(user);
  user.change(HERMES, "900", "30");
  integrate(user.installation);
  expect(user.config(HERMES).mcp_servers.librarian).toMatchObject({ timeout: 900, enabled: false });
});

test("an allow-list that cannot be edited alone is left to the person, and doctor says so", () => {
  const user = integrated();
  append(HERMES, "  github: {command: gh}\nplatform_toolsets: {cli: &all [github], telegram: *all}\n")(user);
  integrate(user.installation);
  expect(user.findings()).toMatchObject([
    {
      status: "warn",
      detail: expect.stringContaining("platform_toolsets.cli"),
      remedy: expect.stringContaining("change it there"),
    },
  ]);
});

test("a profile made later is named, and then served", () => {
  const user = integrated();
  mkdirSync(user.at(".omp/profiles/new"));
  expect(user.findings().map((check) => check.name)).toEqual([
    "OMP profile new: server",
    "OMP profile new: routing skill",
  ]);
  integrate(user.installation);
  expect(user.findings()).toEqual([]);
});

test("a new model in the ordinary profile is no fault", () => {
  const user = integrated();
  user.change(HERMES, "default: m", "default: other");
  expect(user.findings()).toEqual([]);
});

test("having no harness is a warning, but having chosen a missing one fails", () => {
  const user = scratchUser({}, []);
  integrate(user.installation);
  expect(user.findings()).toMatchObject([{ name: "Harness", status: "warn" }]);

  const other = scratchUser({ [SETTINGS]: "LIBRARIAN_AGENT_BACKEND=hermes\n" }, ["omp"]);
  integrate(other.installation);
  expect(other.findings()).toMatchObject([
    { name: "Harness", status: "fail", remedy: expect.stringContaining("--backend omp") },
  ]);
});

test("what only the shell has is named, and its value is not", () => {
  const user = integrated(["claude-desktop"]);
  Object.assign(user.shell, { XAI_API_KEY: "hunter2", BUNDLE_ROOT: "/hunter2", OMP_AGENT_DIR: `~/${OMP_WORKER}` });
  user.shell.OMP_MCP_TIMEOUT_MS = "30000";
  expect(user.findings().map(({ name, status, detail }) => [name, status, /[A-Z_]{9,}/.exec(detail)[0]])).toEqual([
    ["Shell", "warn", "BUNDLE_ROOT"],
    ["Shell", "warn", "OMP_AGENT_DIR"],
    ["Shell", "warn", "OMP_MCP_TIMEOUT_MS"],
    ["Hermes profile default: server", "warn", "XAI_API_KEY"],
    ["Claude Desktop: provider keys", "warn", "XAI_API_KEY"],
  ]);
  expect(JSON.stringify(checkInstallation(user.installation))).not.toContain("hunter2");
});

test("a registration made by hand is pointed out and left alone", () => {
  const text = '{"mcpServers": {"librarian": {"command": "/src/scripts/librarian", "args": ["mcp"]}}}';
  const user = scratchUser({ ".claude.json": text });
  integrate(user.installation);
  expect(user.text(".claude.json")).toBe(text);
  expect(user.findings()).toMatchObject([{ name: "Claude Code", status: "warn" }]);
});

test("files that cannot be read are failures, not crashes", () => {
  const user = integrated();
  user.write({ ".codex/config.toml": "= hunter2" });
  expect(user.findings()).toMatchObject([{ name: "Codex", status: "fail", detail: expect.stringContaining("line 1") }]);
  user.write({ ".librarian/registrations.json": "{" });
  expect(user.findings()).toMatchObject([{ name: "Registrations", status: "fail" }]);

  const { installation } = user;
  rmSync(user.at(SETTINGS));
  mkdirSync(user.at(SETTINGS));
  expect(checkInstallation(installation)).toMatchObject([{ name: "Settings file", status: "fail" }]);
});
