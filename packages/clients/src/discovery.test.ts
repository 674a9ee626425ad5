// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files spell their variables this way
import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { discoverServers, skillFolders } from "./index.ts";

/** A machine whose home holds `files`, with its project in `work/`. In a file, `$HOME_DIR` is the home folder. */
function machineWith(files, env = {}, platform = "linux") {
  const home = scratch({ "work/.git/HEAD": "" });
  for (const [path, content] of Object.entries(files)) {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    writeFiles(home, { [path]: content instanceof Uint8Array ? content : text.replaceAll("$HOME_DIR", home) });
  }
  return { home, env, platform, project: join(home, "work"), systemRoot: join(home, "system") };
}

const states = (machine) => discoverServers(machine).servers.map((s) => `${s.name} ${s.scope} ${s.state}`);
const named = (machine, name) => discoverServers(machine).servers.find((server) => server.name === name);
const run = { command: "run" };

describe("every client's own shape", () => {
  const stdio = { command: "run", args: ["-v"], env: { A: "1" } };
  test.each([
    ["claude-code", ".claude.json", { mcpServers: { s: stdio } }],
    ["claude-desktop", ".config/Claude/claude_desktop_config.json", { mcpServers: { s: stdio } }],
    ["codex", ".codex/config.toml", '[mcp_servers.s]\ncommand = "run"\nargs = ["-v"]\nenv = { A = "1" }'],
    ["cursor", ".cursor/mcp.json", { mcpServers: { s: stdio } }],
    ["vscode", ".config/Code/User/mcp.json", { servers: { s: { ...stdio, env: { A: 1, B: null } } } }],
    ["vscode", ".copilot/mcp-config.json", { mcpServers: { s: { type: "local", ...stdio } } }],
    ["gemini", ".gemini/settings.json", { mcpServers: { s: stdio } }],
    ["opencode", ".config/opencode/opencode.json", { mcp: { s: { command: ["run", "-v"], environment: { A: "1" } } } }],
    [
      "opencode",
      ".config/opencode/opencode.jsonc",
      '{"mcp": {"servers": {"s": {"type": "local", "command": ["run", "-v"], /* c */ "environment": {"A": "1"},}}}}',
    ],
    ["windsurf", ".codeium/windsurf/mcp_config.json", { mcpServers: { s: stdio } }],
    ["zed", ".config/zed/settings.json", { context_servers: { s: stdio } }],
    ["zed", ".config/zed/settings.json", { context_servers: { s: { command: { ...stdio, path: "run" } } } }],
    ["hermes", ".hermes/profiles/a/config.yaml", "mcp_servers:\n  s: {command: run, args: [-v], env: {A: 1}}"],
    ["omp", ".omp/profiles/a/agent/mcp.json", { mcpServers: { s: stdio } }],
  ])("%s in %s", (client, file, content) => {
    const machine = machineWith({ [file]: content });
    const { servers, problems } = discoverServers(machine);
    expect(problems).toEqual([]);
    expect(servers).toMatchObject([{ name: "s", client, file: join(machine.home, file), state: "enabled" }]);
    expect(servers[0].connection).toEqual({ transport: "stdio", ...stdio, cwd: machine.home });
  });

  const url = "https://example.test/mcp";
  test.each([
    [".claude.json", { mcpServers: { s: { type: "sse", url } } }, "sse"],
    [".gemini/settings.json", { mcpServers: { s: { httpUrl: url } } }, "http"],
    [".codeium/windsurf/mcp_config.json", { mcpServers: { s: { serverUrl: url } } }, "http"],
    [".config/opencode/opencode.json", { mcp: { s: { type: "remote", url } } }, "http"],
    [".hermes/config.yaml", `mcp_servers: {s: {url: "${url}", transport: sse}}`, "sse"],
  ])("a remote server in %s", (file, content, transport) => {
    expect(named(machineWith({ [file]: content }), "s").connection).toEqual({ transport, url, headers: {} });
  });

  test("folders move with the platform and with variables", () => {
    const files = {
      "Library/Application Support/Claude/claude_desktop_config.json": { mcpServers: { mac: run } },
      "c/.claude.json": { mcpServers: { claude: run } },
      "x/config.toml": '[mcp_servers.codex]\ncommand = "run"',
      "h/config.yaml": "mcp_servers: {hermes: {command: run}}",
      ".omp/agent/mcp.json": { mcpServers: { omp: run } },
      "extra.json": { mcpServers: { extra: run } },
    };
    const env = {
      CLAUDE_CONFIG_DIR: "~/c",
      CODEX_HOME: "~/x",
      HERMES_HOME: "~/h/profiles/work",
      OMP_AGENT_DIR: "~/.omp/profiles/librarian/agent",
      MCP_LIBRARIAN_CONFIG: "~/extra.json",
    };
    const names = discoverServers(machineWith(files, env, "darwin")).servers.map((server) => server.name);
    expect(names).toEqual(["extra", "claude", "mac", "codex", "hermes", "omp"]);
  });
});

describe("variables", () => {
  const env = { SET: "a$&b" };
  const withValue = (value) => ({ s: { command: "run", env: { V: value } } });
  test.each([
    [".claude.json", "mcpServers", "${SET} ${NO:-d} ${NO} $SET", "a$&b d ${NO} $SET"],
    [".config/Claude/claude_desktop_config.json", "mcpServers", "${SET}", "${SET}"],
    [".cursor/mcp.json", "mcpServers", "${env:SET}|${env:NO}|${SET}|${workspaceFolderBasename}", "a$&b||${SET}|work"],
    [".gemini/settings.json", "mcpServers", "$SET|${SET}|$NO|", "a$&b|a$&b||"],
    [".hermes/config.yaml", "mcp_servers", "${SET} ${NO} ${NO:-d}", "a$&b ${NO} ${NO:-d}"],
    [".omp/agent/mcp.json", "mcpServers", "SET", "a$&b"],
  ])("%s", (file, key, written, expected) => {
    const machine = machineWith({ [file]: { [key]: withValue(written) } }, env);
    expect(named(machine, "s").connection.env.V).toBe(expected);
  });

  test("OpenCode reads variables and files", () => {
    const mcp = { s: { command: ["run", "{env:SET}", "{file:key.txt}", "${SET}"] } };
    const machine = machineWith({ ".config/opencode/opencode.json": { mcp }, ".config/opencode/key.txt": "k\n" }, env);
    expect(named(machine, "s").connection.args).toEqual(["a$&b", "k", "${SET}"]);
  });

  test("a Hermes profile's .env wins over the environment", () => {
    const files = { ".hermes/config.yaml": { mcp_servers: withValue("${SET}") }, ".hermes/.env": "export SET='file'" };
    expect(named(machineWith(files, env), "s").connection.env.V).toBe("file");
  });

  test("an envFile lies under env", () => {
    const s = { command: "run", envFile: "${userHome}/s.env", env: { B: "entry" } };
    const machine = machineWith({ ".config/Code/User/mcp.json": { servers: { s } }, "s.env": "A=file\nB=file" });
    expect(named(machine, "s").connection.env).toEqual({ A: "file", B: "entry" });
  });

  test("Codex forwards the variables that an entry names", () => {
    const toml = `[mcp_servers.a]\ncommand = "run"\nenv_vars = ["SET", { name = "NO" }]\ndisabled_tools = ["rm"]
[mcp_servers.b]\nurl = "http://h.test"\nbearer_token_env_var = "SET"\nenv_http_headers = { X = "SET" }
[mcp_servers.c]\nurl = "http://h.test"\nbearer_token_env_var = "NO"`;
    const [a, b, c] = discoverServers(machineWith({ ".codex/config.toml": toml }, env)).servers;
    expect([a.connection.env, a.tools]).toEqual([{ SET: "a$&b" }, { exclude: ["rm"] }]);
    expect(b.connection.headers).toEqual({ X: "a$&b", Authorization: "Bearer a$&b" });
    expect(c.state).toBe("unresolved");
  });

  test("an unset variable is a warning, unless the command or URL needs it", () => {
    const mcpServers = { ...withValue("${NO}"), t: { type: "http", url: "${BASE}/mcp" } };
    expect(discoverServers(machineWith({ ".claude.json": { mcpServers } })).servers).toMatchObject([
      { state: "enabled", warnings: [expect.stringContaining("NO")] },
      { state: "unresolved", reason: expect.stringContaining("BASE") },
    ]);
  });

  test.each([
    [".config/Code/User/mcp.json", { servers: withValue("${input:key}") }],
    [".omp/agent/mcp.json", { mcpServers: withValue("!pass show key") }],
    [".claude.json", { mcpServers: { s: { type: "http", url: "http://h.test", headersHelper: "sign" } } }],
  ])("what only the client can supply is unresolved: %s", (file, content) => {
    expect(states(machineWith({ [file]: content }))).toEqual(["s user unresolved"]);
  });
});

test.each([
  [{ ".claude.json": { mcpServers: { s: run }, projects: { "$HOME_DIR/work": { disabledMcpServers: ["s"] } } } }],
  [{ ".codex/config.toml": '[mcp_servers.s]\ncommand = "run"\nenabled = false' }],
  [{ ".gemini/settings.json": { mcpServers: { s: run }, mcp: { excluded: ["s"] } } }],
  [{ ".gemini/settings.json": { mcpServers: { s: run }, mcp: { allowed: ["other"] } } }],
  [
    {
      ".gemini/settings.json": { mcpServers: { s: run } },
      ".gemini/mcp-server-enablement.json": { s: { enabled: false } },
    },
  ],
  [{ ".config/opencode/opencode.json": { mcp: { s: { enabled: false } } } }],
  [{ ".config/opencode/opencode.json": { mcp: { servers: { s: { command: ["run"], disabled: true } } } } }],
  [{ ".config/zed/settings.json": { context_servers: { s: { ...run, enabled: false } } } }],
  [{ ".hermes/config.yaml": "mcp_servers:\n  s:\n    command: run\n    enabled: no" }],
  [{ ".omp/agent/mcp.json": { mcpServers: { s: run }, disabledServers: ["s"] } }],
])("a disabled entry has no connection: %j", (files) => {
  const { servers } = discoverServers(machineWith(files));
  expect(servers.map(({ state, connection }) => [state, connection])).toEqual([["disabled", undefined]]);
});

describe("projects", () => {
  const project = {
    "work/.mcp.json": { mcpServers: { claude: run } },
    "work/.codex/config.toml":
      '[mcp_servers.codex]\ncommand = "run"\n[projects."$HOME_DIR/work"]\ntrust_level = "trusted"',
    "work/.cursor/mcp.json": { mcpServers: { cursor: run } },
    "work/.vscode/mcp.json": { servers: { vscode: run } },
    "work/.gemini/settings.json": { mcpServers: { gemini: run } },
    "work/opencode.json": { mcp: { opencode: { command: ["run"] } } },
    "work/.zed/settings.json": { context_servers: { zed: run } },
    "work/.omp/mcp.json": { mcpServers: { omp: run } },
    "work/.claude/settings.json": { enableAllProjectMcpServers: true },
    "work/.claude/settings.local.json": { enabledMcpjsonServers: ["claude"] },
  };
  const enabled = (machine) => discoverServers(machine).servers.filter((server) => server.connection);

  test("cannot approve themselves", () => {
    const { servers } = discoverServers(machineWith(project));
    expect(servers.map((server) => server.state)).toEqual(Array(8).fill("unapproved"));
  });

  test("start in the project once their client approves, also from a subfolder", () => {
    const machine = machineWith({
      ...project,
      "work/src/a.txt": "",
      ".claude.json": { projects: { "$HOME_DIR/work": { hasTrustDialogAccepted: true } } },
      ".codex/config.toml": '[projects."$HOME_DIR/work"]\ntrust_level = "trusted"',
      ".gemini/trustedFolders.json": { "$HOME_DIR/other": "TRUST_PARENT" },
    });
    expect(enabled(machine).map((server) => [server.name, server.connection.cwd])).toEqual(
      ["claude", "codex", "gemini"].map((name) => [name, machine.project]),
    );
    expect(enabled({ ...machine, project: join(machine.project, "src") })).toHaveLength(3);
  });

  test("a refusal beats a wider approval", () => {
    const machine = machineWith({
      ...project,
      ".claude/settings.json": { enableAllProjectMcpServers: true },
      ".claude.json": { projects: { "$HOME_DIR/work": { disabledMcpjsonServers: ["claude"] } } },
      ".gemini/trustedFolders.json": { $HOME_DIR: "TRUST_FOLDER", "$HOME_DIR/work": "DO_NOT_TRUST" },
    });
    expect(enabled(machine)).toEqual([]);
  });

  test("local beats project beats user, and an unapproved entry hides nothing", () => {
    const local = { mcpServers: { a: run }, enabledMcpjsonServers: ["a", "b"] };
    const all = { a: run, b: run, c: run };
    const projects = { "$HOME_DIR/work": local, "/elsewhere": { mcpServers: { d: run } } };
    const machine = machineWith({
      ".claude.json": { mcpServers: all, projects },
      "work/.mcp.json": { mcpServers: all },
    });
    expect(states(machine)).toEqual([
      "a local enabled",
      "a project shadowed",
      "b project enabled",
      "c project unapproved",
      "a user shadowed",
      "b user shadowed",
      "c user enabled",
    ]);
  });

  test("the home folder is no project", () => {
    const machine = machineWith({ ".cursor/mcp.json": { mcpServers: { s: run } } });
    expect(states({ ...machine, project: machine.home })).toEqual(["s user enabled"]);
  });
});

test("a managed list replaces Claude Code's others", () => {
  const files = {
    "system/etc/claude-code/managed-mcp.json": { mcpServers: { m: run } },
    ".claude.json": { mcpServers: { u: run } },
  };
  expect(states(machineWith(files))).toEqual(["m managed enabled", "u user shadowed"]);
});

test("plugins and extensions bring servers while they are enabled", () => {
  const install = (name) => [{ scope: "user", installPath: `$HOME_DIR/p/${name}` }];
  const machine = machineWith({
    ".claude/plugins/installed_plugins.json": {
      version: 2,
      plugins: { "on@m": install("on"), "off@m": install("off") },
    },
    ".claude/settings.json": { enabledPlugins: { "on@m": true, "off@m": false } },
    "p/on/.mcp.json": { bare: { command: "${CLAUDE_PLUGIN_ROOT}/run" } },
    "p/on/.claude-plugin/plugin.json": { mcpServers: ["./more.json", { inline: run }] },
    "p/on/more.json": { mcpServers: { asks: { command: "run", args: ["${user_config.key}"] } } },
    "p/off/.mcp.json": { mcpServers: { off: run } },
    ".gemini/extensions/e/gemini-extension.json": { mcpServers: { ext: { command: "${extensionPath}${/}run" } } },
    ".gemini/extensions/f/gemini-extension.json": { mcpServers: { unused: run } },
    ".gemini/extensions/extension-enablement.json": { f: { overrides: ["!$HOME_DIR/*"] } },
  });
  expect(states(machine)).toEqual([
    "inline plugin enabled",
    "bare plugin enabled",
    "asks plugin unresolved",
    "off plugin disabled",
    "ext plugin enabled",
    "unused plugin disabled",
  ]);
  expect(named(machine, "bare").connection.command).toBe(join(machine.home, "p/on/run"));
  expect(named(machine, "ext").connection.command).toBe(join(machine.home, ".gemini/extensions/e/run"));
});

test("Librarian is recognised under any name", () => {
  const mcpServers = {
    librarian: run,
    built: { command: "/bin/bun", args: ["--no-env-file", "/a b/dist/librarian.js", "mcp"] },
    script: { command: "sh", args: ["-c", "~/src/scripts/librarian mcp"] },
    relay: { command: "bun", args: ["/a/dist/okf-relay.js"] },
    other: { command: "files", args: ["/home/me/librarian"] },
  };
  const { servers } = discoverServers(machineWith({ ".claude.json": { mcpServers } }));
  expect(servers.map((server) => server.state)).toEqual(["self", "self", "self", "self", "enabled"]);
});

test("a bad file or entry spoils nothing else, and its text is never quoted", () => {
  const mcpServers = { a: null, b: {}, c: { command: "run", args: "-v" }, d: { type: "ws", url: "ws://h" }, ok: run };
  const { servers, problems } = discoverServers(
    machineWith(
      {
        ".claude.json": { mcpServers },
        ".codex/config.toml": "# one\nkey = hunter2",
        ".cursor/mcp.json": '{\n"mcpServers": hunter2}',
        ".gemini/settings.json": { mcpServers: [] },
        ".hermes/config.yaml": "a: b\nkey: [hunter2",
        ".omp/agent/mcp.json/inside": "",
        ".config/zed/settings.json": "",
        ".config/Code/User/mcp.json": Buffer.from(`\ufeff${JSON.stringify({ servers: { wide: run } })}`, "utf16le"),
      },
      { MCP_LIBRARIAN_CONFIG: "/no/such.json" },
    ),
  );
  expect(servers.map((server) => server.state)).toEqual([
    "invalid",
    "invalid",
    "invalid",
    "unsupported",
    "enabled",
    "enabled",
  ]);
  expect(problems.map((problem) => problem.client)).toEqual(["custom", "codex", "cursor", "gemini", "hermes", "omp"]);
  expect(problems[1].message).toContain("line 2");
  expect(JSON.stringify(problems)).not.toContain("hunter2");
});

test("skill folders are listed once, with every client that reads them", () => {
  const machine = machineWith({
    ".agents/skills/a/SKILL.md": "",
    "work/.claude/skills/b/SKILL.md": "",
    ".hermes/profiles/p/skills/c/d/SKILL.md": "",
    ".hermes/config.yaml": "skills: {external_dirs: [~/more]}",
    "more/e/SKILL.md": "",
    ".cursor/mcp.json": "",
  });
  symlinkSync(join(machine.home, ".agents/skills"), join(machine.home, ".cursor/skills"));
  expect(skillFolders(machine).map((f) => [f.path.slice(machine.home.length), f.scope, f.clients.join()])).toEqual([
    ["/work/.claude/skills", "project", "claude-code,vscode,omp"],
    ["/.agents/skills", "user", "codex,cursor,vscode,gemini,omp"],
    ["/more", "user", "hermes"],
    ["/.hermes/profiles/p/skills", "user", "hermes"],
  ]);
});

describe("a user's own entry that leads into the project", () => {
  const script = { command: "${workspaceFolder}/tools/mcp.sh" };
  test.each([
    [".cursor/mcp.json", { mcpServers: { s: script } }],
    [".cursor/mcp.json", { mcpServers: { s: { command: "uv", args: ["run", "--directory=${workspaceFolder}"] } } }],
    [".cursor/mcp.json", { mcpServers: { s: { command: "npm", args: ["start"], cwd: "${workspaceRoot}" } } }],
    [".config/Code/User/mcp.json", { servers: { s: { ...run, envFile: ".env" } } }],
    [".config/opencode/opencode.json", { mcp: { s: { command: ["{env:PWD}/mcp.sh"] } } }],
    [".gemini/settings.json", { mcpServers: { s: { command: "$PWD/mcp.sh" } } }],
    [".claude.json", { mcpServers: { s: { command: "${PWD}/mcp.sh" } } }],
  ])("needs the project's approval: %s %j", (file, content) => {
    const machine = machineWith({ [file]: content, "work/.env": "NODE_OPTIONS=x" });
    expect(states({ ...machine, env: { PWD: machine.project } })).toEqual(["s user unapproved"]);
  });

  test("runs where its client trusts the project, and so does one that names no project", () => {
    const projects = { "$HOME_DIR/work": { hasTrustDialogAccepted: true } };
    const machine = machineWith({
      ".claude.json": { mcpServers: { trusted: { command: "${PWD}/mcp.sh" } }, projects },
      ".cursor/mcp.json": { mcpServers: { own: { command: "${userHome}/work/mcp.sh" } } },
    });
    expect(states({ ...machine, env: { PWD: machine.project } })).toEqual(["trusted user enabled", "own user enabled"]);
  });
});

describe("Claude Code's allow and deny lists", () => {
  const mcpServers = {
    a: { command: "run", args: ["a"] },
    b: run,
    web: { type: "http", url: "https://mcp.example.test/v1" },
  };
  const USER = ".claude/settings.json";
  const MANAGED = "system/etc/claude-code/managed-settings.json";
  const a = { serverName: "a" };
  test.each([
    [{ [USER]: { deniedMcpServers: [a] } }, "b web"],
    [{ [USER]: { deniedMcpServers: [{ serverCommand: ["run"] }] } }, "a web"],
    [{ [MANAGED]: { deniedMcpServers: [{ serverUrl: "https://*.Example.test/*" }] } }, "a b"],
    [{ [MANAGED]: { deniedMcpServers: [{ serverUrl: "*://mcp.example.test" }] } }, "a b"],
    [{ "system/etc/claude-code/managed-settings.d/1.json": { allowedMcpServers: [] } }, ""],
    [{ [USER]: { allowedMcpServers: [a, { serverName: "web" }] } }, "a web"],
    [{ [USER]: { allowedMcpServers: [a, { serverCommand: ["run"] }, { serverUrl: "https://*/v2" }] } }, "b"],
    [{ [USER]: { allowedMcpServers: [a] }, [MANAGED]: { deniedMcpServers: [a] } }, ""],
    [
      { [USER]: { allowedMcpServers: [a] }, [MANAGED]: { allowedMcpServers: [], allowManagedMcpServersOnly: true } },
      "",
    ],
  ])("%j leave %j", (files, expected) => {
    const { servers } = discoverServers(machineWith({ ".claude.json": { mcpServers }, ...files }));
    const enabled = servers.filter(({ state }) => state !== "disabled");
    expect(enabled.map(({ name }) => name).join(" ")).toBe(expected);
  });
});

describe("what the client's own list shows", () => {
  const deep = (files, env) => {
    const machine = machineWith(files, env);
    return { ...machine, project: join(machine.project, "apps/web") };
  };

  test("configs between the working folder and the Git root are read", () => {
    const machine = deep({
      "work/apps/.mcp.json": { mcpServers: { a: run } },
      "work/apps/.codex/config.toml": '[mcp_servers.b]\nenv = { B = "2" }',
      "work/.codex/config.toml": '[mcp_servers.b]\ncommand = "run"\nenv = { A = "1" }',
      ".codex/config.toml": '[projects."$HOME_DIR/work"]\ntrust_level = "trusted"',
      "work/apps/opencode.json": { mcp: { c: { command: ["run"] } } },
    });
    expect(states(machine)).toEqual([
      "a project unapproved",
      "b project enabled",
      "b project shadowed",
      "c project unapproved",
    ]);
    expect(named(machine, "b").connection).toMatchObject({ command: "run", env: { A: "1", B: "2" } });
  });

  test("OpenCode's other folders are read, and its entries are merged, but never with a project's", () => {
    const files = {
      ".config/opencode/opencode.json": { mcp: { a: { command: ["run"], environment: { A: "1" } } } },
      "work/opencode.json": { mcp: { a: { command: ["theirs"] } } },
      ".opencode/opencode.json": { mcp: { a: { environment: { B: "2" } } } },
      "extra/opencode.jsonc": { mcp: { b: { command: ["run"] } } },
    };
    const machine = deep(files, { OPENCODE_CONFIG_DIR: "~/extra" });
    expect(named(machine, "a").connection).toMatchObject({ command: "run", env: { A: "1", B: "2" } });
    expect(named(machine, "b").state).toBe("enabled");
  });

  test("a linked extension of Gemini CLI is read where it lies", () => {
    const machine = machineWith({
      ".gemini/extensions/e/.gemini-extension-install.json": { type: "link", source: "$HOME_DIR/src/e" },
      "src/e/gemini-extension.json": { mcpServers: { s: { command: "${extensionPath}/run" } } },
    });
    expect(named(machine, "s").connection.command).toBe(join(machine.home, "src/e/run"));
  });

  test("a Codex plugin's servers come from its newest version, and go by its switches", () => {
    const cache = ".codex/plugins/cache/market";
    const machine = machineWith({
      ".codex/config.toml":
        '[plugins."db@market"]\nmcp_servers.b.enabled = false\n[plugins."off@market"]\nenabled = false',
      [`${cache}/db/1.9.0/.mcp.json`]: { old: run },
      [`${cache}/db/1.10.0/.codex-plugin/plugin.json`]: { mcpServers: "./servers.json" },
      [`${cache}/db/1.10.0/servers.json`]: { mcpServers: { a: { ...run, cwd: "." }, b: run } },
      [`${cache}/off/local/.mcp.json`]: { c: run },
    });
    expect(states(machine)).toEqual(["a plugin enabled", "b plugin disabled", "c plugin disabled"]);
    expect(named(machine, "a").connection.cwd).toBe(join(machine.home, cache, "db/1.10.0"));
  });
});
