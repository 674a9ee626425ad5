// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files spell their variables this way
import { describe, expect, test } from "bun:test";
import { existsSync, lstatSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { discoverServers } from "@librarian/clients";
import { checkInstallation, diffOf, foundClients, integrate, lacksCommand, REGISTRABLE, settingsFor } from "./index.ts";
import { scratchUser } from "./installation.fixture.ts";
import { storedSettings } from "./settings-file.ts";

const HERMES = "# mine\nmodel: {default: m, provider: p}  # fast\nmcp_servers:\n    files:\n        command: files\n";
const OMP = '{\r\n\t"mcpServers": {\r\n\t\t"files": { "command": "files", "env": { "PIN": "hunter2" } }\r\n\t}\r\n}';
const PROFILES = {
  ".hermes/config.yaml": HERMES,
  ".hermes/.env": "OPENAI_API_KEY=hunter2\n",
  ".hermes/auth.json": "{}",
  ".hermes/profiles/work/SOUL.md": "",
  ".omp/agent/mcp.json": OMP,
  ".omp/agent/models.yml": "providers:\n  p:\n    apiKey: hunter2\n",
  ".omp/agent/agent.db": "",
  ".omp/profiles/work/agent/config.yml": "",
};
const CLIENTS = {
  ".claude.json": '\ufeff{\n  "numStartups": 3,\n  "projects": {}\n}',
  ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.files]\ncommand = "files"\n',
  ".config/Code/User/mcp.json": '{\n  // mine\n  "servers": {},\n  "inputs": [],\n}\n',
  ".config/opencode/opencode.jsonc": '{\n  "mcp": {\n    "servers": {}\n  }\n}\n',
  ".gemini/settings.json": "",
};
const OURS = /^\.librarian/;
const results = ({ outcomes }) => [...new Set(outcomes.map((outcome) => outcome.result))];
const failures = ({ outcomes }) => outcomes.flatMap((outcome) => outcome.message ?? []);

describe("harnesses", () => {
  test("each ordinary profile gets the server, pinned to its own harness, and the skill", () => {
    const user = scratchUser(PROFILES);
    const { outcomes } = integrate(user.installation);
    const entry = (backend, timeout) => ({
      ...user.installation.server,
      env: { LIBRARIAN_HOME: user.at(".librarian"), LIBRARIAN_AGENT_BACKEND: backend, LIBRARIAN_WAIT: "5m" },
      timeout,
    });
    for (const folder of [".hermes", ".hermes/profiles/work"]) {
      expect(user.config(`${folder}/config.yaml`).mcp_servers.librarian).toEqual(entry("hermes", 900));
      expect(user.text(`${folder}/skills/librarian/SKILL.md`)).toContain("memory_query");
    }
    for (const folder of [".omp/agent", ".omp/profiles/work/agent"]) {
      expect(user.config(`${folder}/mcp.json`).mcpServers.librarian).toEqual(entry("omp", 900_000));
      expect(user.text(`${folder}/skills/librarian/SKILL.md`)).toContain("memory_query");
    }
    expect(user.text(".hermes/config.yaml")).toStartWith(HERMES);
    expect(Object.keys(user.config(".hermes/profiles/librarian/config.yaml").mcp_servers)).toEqual(["librarian-okf"]);
    expect(Object.keys(user.state()).filter((path) => /profiles\/librarian.*(skills|auth|\.db)/.test(path))).toEqual(
      [],
    );
    const advice = outcomes.map((outcome) => outcome.advice).join();
    expect(advice).toContain("hermes -p librarian model");
    expect(advice).toContain("omp --profile librarian");
  });

  test("a harness that is not installed is left alone", () => {
    const user = scratchUser(PROFILES, ["omp"]);
    const before = user.state(/^\.(librarian|omp)/);
    integrate(user.installation);
    expect(user.state(/^\.(librarian|omp)/)).toEqual(before);
  });

  test.each(["auditor", "code-scout", "kanban_worker2", "quiet"])("%s loses our entries and keeps its own", (name) => {
    const folder = `.hermes/profiles/${name}`;
    const stale = "    librarian:\n        env: {LIBRARIAN_AGENT_BACKEND: hermes}\n    librarian-okf: {command: x}\n";
    const user = scratchUser({
      [`${folder}/config.yaml`]: HERMES + stale,
      [`${folder}/skills/librarian/SKILL.md`]: "memory_query",
    });
    integrate(user.installation);
    expect(user.text(`${folder}/config.yaml`)).toBe(HERMES);
    expect(existsSync(user.at(`${folder}/skills/librarian`))).toBe(false);
  });

  test("an isolated profile that links to an ordinary one's skills takes nothing from it", () => {
    const user = scratchUser({ ".hermes/skills/a/SKILL.md": "", ".hermes/profiles/scout/SOUL.md": "" });
    symlinkSync("../../skills", user.at(".hermes/profiles/scout/skills"));
    integrate(user.installation);
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
    expect(existsSync(user.at(".hermes/skills/librarian/SKILL.md"))).toBe(true);
  });

  test("a profile of the user's that is named librarian becomes the worker's only by force, and a stale clone does at once", () => {
    const path = ".hermes/profiles/librarian/config.yaml";
    const servers = (user) => Object.keys(user.config(path).mcp_servers);
    const own = scratchUser({ [path]: HERMES }, ["hermes"]);
    expect(failures(integrate(own.installation))).toEqual([expect.stringContaining("a profile of your own")]);
    expect(own.text(path)).toBe(HERMES);
    const { backups } = integrate(own.installation, { force: true });
    expect([servers(own), readFileSync(join(backups, own.at(path)), "utf8")]).toEqual([["librarian-okf"], HERMES]);

    const cloned = scratchUser({ [path]: `${HERMES}    librarian: {command: librarian, args: [mcp]}\n` }, ["hermes"]);
    integrate(cloned.installation);
    expect([servers(cloned), cloned.findings()]).toEqual([["librarian-okf"], []]);
  });

  test("a worker's file that links to an ordinary profile's is not written through", () => {
    const user = scratchUser({ ...PROFILES, ".hermes/profiles/librarian/SOUL.md": "" });
    symlinkSync("../../.env", user.at(".hermes/profiles/librarian/.env"));
    expect(failures(integrate(user.installation))).toEqual([
      expect.stringContaining("also that of your profile default"),
    ]);
    expect(user.text(".hermes/.env")).toBe(PROFILES[".hermes/.env"]);
  });

  test("what the user added to our entry stays through a repair", () => {
    const user = scratchUser(PROFILES);
    integrate(user.installation);
    user.change(".hermes/config.yaml", "timeout: 900", "timeout: 3600 # slow model\n        tools: {exclude: [a]}");
    user.change(".hermes/config.yaml", "5m", "20m");
    const customised = user.text(".hermes/config.yaml");
    user.change(".hermes/config.yaml", "/opt/l/", "/moved/");
    integrate(user.installation);
    expect(user.text(".hermes/config.yaml")).toBe(customised);
  });

  test("keys that only the shell has are handed on by name", () => {
    const user = scratchUser({ ...PROFILES, ".hermes/config.yaml": "model: {api_key: '${MY_KEY}'}\n" });
    Object.assign(user.shell, {
      MY_KEY: "v1",
      XAI_API_KEY: "v2",
      OPENAI_API_KEY: "v3",
      STRIPE_API_KEY: "v4",
      AUTH_TOKEN: "v5",
    });
    integrate(user.installation, { clients: ["codex"] });
    const { env } = user.config(".hermes/config.yaml").mcp_servers.librarian;
    expect(Object.entries(env).slice(3)).toEqual([
      ["MY_KEY", "${MY_KEY}"],
      ["XAI_API_KEY", "${XAI_API_KEY}"],
    ]);
    expect(user.config(".codex/config.toml").mcp_servers.librarian.env_vars).toEqual(["MY_KEY", "XAI_API_KEY"]);

    delete user.shell.XAI_API_KEY;
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
  });

  test("folders that only the shell names are stored, since a client may filter them out", () => {
    const user = scratchUser();
    Object.assign(user.shell, { HERMES_HOME: user.at("h/profiles/work"), PI_CONFIG_DIR: ".pi" });
    integrate(user.installation);
    expect(storedSettings(user.at(".librarian"))).toMatchObject({
      HERMES_HOME: user.at("h"),
      OMP_HOME: user.at(".pi"),
    });
    user.shell = { HOME: user.home, PATH: "" };
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
    expect(user.config(".pi/agent/mcp.json").mcpServers.librarian).toBeDefined();
  });
});

describe("people's files", () => {
  const everything = { clients: [...REGISTRABLE], command: true };

  test("every client can read its registration, and none holds the token", () => {
    const user = scratchUser(CLIENTS, []);
    expect(foundClients(user.installation)).toEqual(["claude-code", "codex", "vscode", "gemini", "opencode"]);
    integrate(user.installation, everything);
    const { servers, problems } = discoverServers({ home: user.home, env: {}, platform: "linux" });
    expect(problems).toEqual([]);
    expect(servers.filter((server) => server.state === "self").map((server) => server.client)).toEqual([
      ...REGISTRABLE,
    ]);
    expect(user.config(".config/opencode/opencode.jsonc").mcp.servers.librarian.command.at(-1)).toBe("mcp");
    expect(user.config(".codex/config.toml").mcp_servers.librarian.tool_timeout_sec).toBe(900);
    expect(user.config(".cursor/mcp.json").mcpServers.librarian.env).toEqual({ LIBRARIAN_HOME: user.at(".librarian") });
    expect(JSON.stringify(user.state(OURS))).not.toContain(storedSettings(user.at(".librarian")).AUTH_TOKEN);
  });

  test("a second run changes nothing, and removal leaves what was there before", () => {
    const user = scratchUser({ ...PROFILES, ...CLIENTS, ".hermes/profiles/bare/config.yaml": "mcp_servers: # none\n" });
    const before = user.state();
    expect(lacksCommand(user.installation)).toBe(true);
    const { backups } = integrate(user.installation, everything);
    expect(readFileSync(join(backups, user.at(".hermes/config.yaml")), "utf8")).toBe(HERMES);
    expect(user.findings()).toEqual([]);

    const after = user.state();
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
    expect(user.state()).toEqual(after);

    integrate(user.installation, { remove: true });
    expect(user.state(OURS)).toEqual(before);
    expect(results(integrate(user.installation, { remove: true }))).toEqual(["unchanged"]);
  });

  test("removing one client keeps the others, and what was added since", () => {
    const user = scratchUser(PROFILES);
    integrate(user.installation, { clients: ["cursor", "codex"] });
    user.change(".cursor/mcp.json", '"mcpServers": {', '"mcpServers": {\n    "new": {},');
    const { outcomes } = integrate(user.installation, { remove: true, clients: ["cursor"] });
    expect(outcomes.filter((outcome) => outcome.result === "changed").map((outcome) => outcome.name)).toEqual([
      "Cursor",
    ]);
    expect(user.text(".cursor/mcp.json")).toBe('{\n  "mcpServers": {\n    "new": {}\n  }\n}\n');
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
  });

  test("a worker profile that holds a login stays after removal, without our copies of keys", () => {
    const user = scratchUser(PROFILES);
    integrate(user.installation);
    user.write({ ".hermes/profiles/librarian/auth.json": "{}" });
    expect(integrate(user.installation, { remove: true }).leftOver).toEqual([user.at(".hermes/profiles/librarian")]);
    expect(existsSync(user.at(".hermes/profiles/librarian/.env"))).toBe(false);
  });

  test("a dry run writes nothing, and its diffs show no secret", () => {
    const user = scratchUser({ ...PROFILES, ...CLIENTS });
    const before = user.state();
    const { outcomes } = integrate(user.installation, { ...everything, dryRun: true });
    expect(user.state()).toEqual(before);
    const diffs = outcomes.flatMap((outcome) => outcome.edits.map(diffOf)).join("\n");
    expect(diffs).toContain("+[mcp_servers.librarian]");
    expect(diffs).toContain("+AUTH_TOKEN=[REDACTED]");
    expect(diffs.split("\n").filter((line) => line.includes("hunter2"))).toEqual([]);
  });

  test("a linked config stays a link", () => {
    const user = scratchUser({ ...PROFILES, "dotfiles/README": "" });
    renameSync(user.at(".hermes/config.yaml"), user.at("dotfiles/hermes.yaml"));
    symlinkSync(user.at("dotfiles/hermes.yaml"), user.at(".hermes/config.yaml"));
    integrate(user.installation);
    expect(lstatSync(user.at(".hermes/config.yaml")).isSymbolicLink()).toBe(true);
    expect(user.config("dotfiles/hermes.yaml").mcp_servers.librarian).toBeDefined();
  });

  test("a link to a config that did not exist yet stays after removal, and our entry goes", () => {
    const user = scratchUser({ "dotfiles/README": "", ".cursor/rules": "" }, []);
    symlinkSync("../dotfiles/cursor.json", user.at(".cursor/mcp.json"));
    const before = user.state();
    integrate(user.installation, { clients: ["cursor"] });
    expect(user.text("dotfiles/cursor.json")).toContain("librarian");
    integrate(user.installation, { remove: true });
    expect(user.state(OURS)).toEqual(before);
  });

  test("a client that was registered under two folders is kept and removed in both", () => {
    const user = scratchUser({ "work/.claude.json": "{}\n", "own/.claude.json": "{}\n" });
    const before = user.state();
    for (const folder of ["work", "own"]) {
      user.shell.CLAUDE_CONFIG_DIR = user.at(folder);
      integrate(user.installation, { clients: ["claude-code"], hooks: true });
      expect(user.text(`${folder}/settings.json`)).toContain("hook claude-code");
    }
    user.change("work/.claude.json", "/opt/l/", "/moved/");
    expect(user.findings().map(({ detail }) => detail)).toEqual([expect.stringContaining("work/.claude.json")]);
    delete user.shell.CLAUDE_CONFIG_DIR;
    integrate(user.installation, { remove: true });
    expect(user.state(OURS)).toEqual(before);
  });

  test("each profile of VS Code gets the server, even one that is made later", () => {
    const profiles = ".config/Code/User/profiles";
    const user = scratchUser({ [`${profiles}/-1a/settings.json`]: "{}" }, []);
    integrate(user.installation, { clients: ["vscode"] });
    user.write({ [`${profiles}/2b/mcp.json`]: "{}" });
    integrate(user.installation);
    for (const id of ["-1a", "2b"]) expect(user.config(`${profiles}/${id}/mcp.json`).servers.librarian).toBeDefined();
  });

  test("the command-line clients get the routing skill, unless the user has written their own", () => {
    const own = ".gemini/skills/librarian/SKILL.md";
    const user = scratchUser({ [own]: "Always call memory_query." }, []);
    expect(failures(integrate(user.installation, { clients: REGISTRABLE }))).toEqual([]);
    for (const folder of [".claude", ".codex", ".config/opencode"]) {
      expect(user.text(`${folder}/skills/librarian/SKILL.md`)).toMatch(/^description: Use before .{1,45}\. /m);
    }
    integrate(user.installation, { remove: true });
    expect(user.text(own)).toBe("Always call memory_query.");
  });

  test("integrate and doctor say when Gemini CLI withholds the tools", () => {
    const user = scratchUser({}, []);
    const { outcomes } = integrate(user.installation, { clients: ["gemini"] });
    const check = checkInstallation(user.installation).find(({ name }) => name === "Gemini CLI");
    for (const text of [outcomes[1].advice, check.detail]) expect(text).toMatch(/not trusted.*"trust": true/);
  });

  test.each([
    [".claude/settings.json", { allowedMcpServers: [{ serverName: "github" }] }, "not in allowedMcpServers"],
    ["system/etc/claude-code/managed-settings.json", { deniedMcpServers: [{ serverName: "librarian" }] }, "denied"],
  ])("doctor fails when a policy in %s leaves Librarian out", (file, policy, reason) => {
    const user = scratchUser({ [file]: JSON.stringify(policy) });
    const { outcomes } = integrate(user.installation, { clients: ["claude-code"] });
    expect(outcomes.find(({ name }) => name === "Claude Code").advice).toContain(reason);
    expect(user.findings()).toMatchObject([{ status: "fail", detail: expect.stringContaining(reason) }]);
    user.write({ [file]: '{"allowedMcpServers": [{"serverName": "librarian"}]}' });
    expect(user.findings()).toEqual([]);
  });

  test("an unparsable file is left alone with a message, and the rest is done", () => {
    const user = scratchUser({ ...PROFILES, ".omp/agent/mcp.json": '{\n"mcpServers": {oops}}' });
    expect(failures(integrate(user.installation))).toEqual([
      expect.stringMatching(/agent\/mcp\.json is left as it is: line 2/),
    ]);
    expect(user.text(".omp/agent/mcp.json")).toBe('{\n"mcpServers": {oops}}');
    expect(user.config(".omp/profiles/work/agent/mcp.json").mcpServers.librarian).toBeDefined();
  });

  test("another program's server or skill of our name is replaced only by force", () => {
    const theirs = {
      ".omp/agent/mcp.json": '{"mcpServers": {"librarian": {"command": "mcp-librarian", "args": ["serve"]}}}',
      ".omp/agent/skills/librarian/SKILL.md": "Shelves books.",
    };
    const user = scratchUser(theirs, ["omp"]);
    expect(failures(integrate(user.installation))).toEqual(Array(2).fill(expect.stringContaining("--force")));
    integrate(user.installation, { remove: true });
    for (const [path, text] of Object.entries(theirs)) expect(user.text(path)).toBe(text);
    expect(failures(integrate(user.installation, { force: true }))).toEqual([]);
    expect(user.findings()).toEqual([]);
  });

  test("a client that was uninstalled is not brought back", () => {
    const user = scratchUser();
    integrate(user.installation, { clients: ["cursor"] });
    rmSync(user.at(".cursor"), { recursive: true });
    expect(results(integrate(user.installation))).toEqual(["unchanged"]);
  });

  test("a version 1 record is read, and a later one is refused", () => {
    const user = scratchUser({ ".cursor/mcp.json": "{}" }, []);
    const record = { version: 1, clients: { cursor: user.at(".cursor/mcp.json") }, files: {}, folders: [] };
    user.write({ ".librarian/registrations.json": JSON.stringify(record) });
    integrate(user.installation);
    expect(user.config(".cursor/mcp.json").mcpServers.librarian).toBeDefined();
    user.change(".librarian/registrations.json", '"version": 2', '"version": 3');
    expect(() => integrate(user.installation)).toThrow("newer Librarian");
  });
});

describe("setup's answers", () => {
  test("are stored with absolute paths, and a second setup keeps the token", () => {
    const user = scratchUser(PROFILES);
    const answer = (model) => {
      const settings = settingsFor(user.installation, {
        bundle: user.at("my notes"),
        backend: "omp",
        model,
        provider: "",
      });
      integrate(user.installation, { settings });
      return storedSettings(user.at(".librarian"));
    };
    const { OMP_MODEL, ...rest } = answer("big");
    expect(OMP_MODEL).toBe("big");
    expect(rest).toEqual({
      AUTH_TOKEN: expect.stringMatching(/^.{43}$/),
      MCP_TOKEN: expect.stringMatching(/^.{43}$/),
      BUNDLE_ROOT: user.at("my notes"),
      BUN_COMMAND: process.execPath,
      HERMES_COMMAND: user.at("bin/hermes"),
      OMP_COMMAND: user.at("bin/omp"),
      LIBRARIAN_AGENT_BACKEND: "omp",
    });
    expect(answer("")).toEqual(rest);
  });

  test.each([
    [{ bundle: "file/inside" }, "file"],
    [{ backend: "hermes" }, "HERMES_COMMAND"],
    [{ backend: "none", model: "m" }, "need a backend"],
  ])("%j is refused", (given, message) => {
    const user = scratchUser({ file: "" }, ["omp"]);
    const answers = { backend: "omp", model: "", provider: "", ...given, bundle: user.at(given.bundle ?? "b") };
    expect(() => settingsFor(user.installation, answers)).toThrow(message);
  });
});
