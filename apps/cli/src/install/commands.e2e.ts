import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { everyFile } from "../../../../test/support/command.ts";
import { commandLine, connect, librarian } from "../../../../test/support/librarian.ts";
import { eventually, minimalEnv, scratch } from "../../../../test/support/scratch.ts";

/** A user with Cursor, Codex and two harnesses. Those are empty programs: these commands never start one. */
function newUser(files = {}) {
  const harnesses = [".local/bin/hermes", ".local/bin/omp"];
  const HOME = scratch({
    ...Object.fromEntries(harnesses.map((path) => [path, ""])),
    ".omp/agent/config.yml": "modelRoles: {default: local/usual}\n",
    ".cursor/mcp.json": "{}",
    ".codex/config.toml": "",
    ...files,
  });
  for (const path of harnesses) chmodSync(join(HOME, path), 0o755);
  const env = minimalEnv({ HOME, TERM: "xterm" });
  return {
    env,
    text: (path) => readFileSync(join(HOME, path), "utf8"),
    run: (...args) => librarian(args, { env }),
    /** Runs setup on a terminal. `answers` are pairs of a question to wait for and the keys to press. */
    async converse(answers, ...flags) {
      let screen = "";
      const terminal = { cols: 200, rows: 50, data: (_terminal, bytes) => (screen += Buffer.from(bytes)) };
      const child = Bun.spawn(commandLine(["setup", ...flags]), { env, cwd: HOME, terminal });
      for (const [question, keys] of answers) {
        await eventually(() => screen.includes(question));
        child.terminal.write(keys);
      }
      return { code: await child.exited, screen };
    },
  };
}

const [DOWN, ENTER, CLEAR, CTRL_C] = ["\x1b[B", "\r", "\x15", "\x03"];

describe("setup", () => {
  test("asks on a terminal, and asks again about a folder that cannot be", async () => {
    const user = newUser();
    const { code } = await user.converse([
      ["Where should", `~/.cursor/mcp.json${ENTER}`],
      ["is a file", `${CLEAR}~/my notes${ENTER}`],
      ["Which harness", DOWN + ENTER],
      ["(now usual)", `big${ENTER}`],
      ["(now local)", ENTER],
      ["these clients", ` ${ENTER}`],
      ["unasked?", "y"],
      ["by meaning", "n"],
      ["searchable?", "y"],
      ["learn from them?", ENTER],
    ]);
    expect(code).toBe(0);
    const settings = parseEnv(user.text(".librarian/.env"));
    expect(settings).toMatchObject({
      BUNDLE_ROOT: join(user.env.HOME, "my notes"),
      LIBRARIAN_AGENT_BACKEND: "omp",
      OMP_MODEL: "big",
      LIBRARIAN_CONVERSATIONS: "true",
    });
    expect(settings.LIBRARIAN_LEARN).toBeUndefined();
    expect(settings.OMP_PROVIDER).toBeUndefined();
    expect(user.text(".omp/agent/extensions/librarian.js")).toContain('"hook","omp"');
    expect([user.text(".codex/config.toml"), user.text(".cursor/mcp.json")]).toEqual([
      "",
      expect.stringContaining("librarian.js"),
    ]);
  });

  test("asks nothing that a flag has answered, and Ctrl-C changes nothing", async () => {
    const user = newUser();
    const before = everyFile(user.env.HOME);
    const { code, screen } = await user.converse([["these clients", CTRL_C]], "--bundle=b", "--backend=none");
    expect(code).toBe(130);
    expect(screen).not.toMatch(/Where should|Which harness/);
    expect(everyFile(user.env.HOME)).toEqual(before);
  });

  test("with --yes reads no conversation and learns from none, unless each has its flag", async () => {
    const user = newUser();
    const after = async (...flags) => {
      expect(await user.run("setup", "--yes", ...flags)).toMatchObject({ code: 0 });
      const settings = parseEnv(user.text(".librarian/.env"));
      return [settings.LIBRARIAN_CONVERSATIONS, settings.LIBRARIAN_LEARN];
    };
    expect(await after()).toEqual([undefined, undefined]);
    expect((await user.run("setup", "--yes", "--learn")).stderr).toContain("Add --conversations");
    expect(await after("--conversations", "--learn")).toEqual(["true", "true"]);
    expect(await after("--no-learn")).toEqual(["true", "false"]);
  });

  test("with --yes takes its flags, keeps them next time, and never shows the token", async () => {
    const user = newUser();
    const dry = await user.run("setup", "--yes", "--dry-run");
    expect([dry.stdout.includes("+AUTH_TOKEN=[REDACTED]"), existsSync(join(user.env.HOME, ".librarian"))]).toEqual([
      true,
      false,
    ]);

    const { stdout } = await user.run("setup", "--yes", "--bundle", "~/b", "--model", "m", "--provider", "p");
    const settings = parseEnv(user.text(".librarian/.env"));
    expect(settings).toMatchObject({ LIBRARIAN_AGENT_BACKEND: "hermes", HERMES_MODEL: "m", HERMES_PROVIDER: "p" });
    expect(stdout).toContain("librarian integrate --client codex --client cursor");
    expect(stdout).not.toContain(settings.AUTH_TOKEN);

    const before = everyFile(user.env.HOME);
    expect(await user.run("setup", "--yes")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Nothing needed"),
    });
    expect(everyFile(user.env.HOME)).toEqual(before);
  });
});

test("a wrong command line is 2, and a file that was left alone is 1", async () => {
  const user = newUser({ ".cursor/mcp.json": "{" });
  expect(await user.run("integrate", "--client", "emacs")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("opencode"),
  });
  const result = await user.run("integrate", "--client", "cursor,codex", "--json");
  expect(result.code).toBe(1);
  expect(result.json().outcomes.slice(-3)).toMatchObject([
    { name: "Codex", result: "changed" },
    { name: "Codex: routing skill", result: "changed" },
    { name: "Cursor", result: "failed" },
  ]);
});

test("the routing skill names tools of all four toolsets, and only tools that exist", async () => {
  const user = newUser();
  await user.run("integrate");
  const named = user.text(".hermes/skills/librarian/SKILL.md").match(/(?<=`)(memory|librarian)_\w+/g);
  const env = {
    ...user.env,
    LIBRARIAN_AGENT_BACKEND: "none",
    LIBRARIAN_TOOLSETS: "memory,playbooks,books,capabilities",
  };
  await using server = await connect({ env });
  const listed = (await server.client.listTools()).tools.map((tool) => tool.name);
  expect(named.filter((name) => !listed.includes(name))).toEqual([]);
  for (const name of ["memory_query", "librarian_help", "librarian_read_pages", "librarian_load_capability"]) {
    expect(named).toContain(name);
  }
});

test("--print gives the entry and writes nothing", async () => {
  const user = newUser();
  const before = everyFile(user.env.HOME);
  expect((await user.run("integrate", "--print")).json().mcpServers.librarian.args).toContain("--no-env-file");
  expect(everyFile(user.env.HOME)).toEqual(before);
});

test("doctor names a bad setting, never its value, and still checks the rest", async () => {
  const user = newUser({ ".librarian/.env": "PORT=hunter2\nAUTH_TOKEN=hunter2-hunter2-hunter2-hunter2\n" });
  expect((await user.run("integrate")).code).toBe(1);
  const { code, stdout, stderr } = await user.run("doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(/^fail {2}Settings: PORT must be.*\n +Correct it in ~\/\.librarian\/\.env/);
  expect(stdout).toContain("ok    Public server");
  expect(stdout + stderr).not.toContain("hunter2");
});

test("doctor names a damaged index, and integrate repairs it", async () => {
  const user = newUser({ ".librarian/bundle/a.md": "---\ntype: Fact\n---\nOtters hold hands.\n" });
  await user.run("setup", "--yes");
  await user.run("search", "otters");
  const cache = join(user.env.HOME, ".librarian/bundle/.librarian/cache");
  writeFileSync(
    join(
      cache,
      readdirSync(cache).find((name) => /^index.*sqlite$/.test(name)),
    ),
    "not a database ".repeat(99),
  );
  const failures = async () =>
    (await user.run("doctor", "--json")).json().checks.filter((check) => check.status === "fail");

  expect(await failures()).toMatchObject([{ name: expect.stringMatching(/index/i) }]);
  expect(await failures()).toHaveLength(1);
  await user.run("integrate");
  expect(await failures()).toEqual([]);
  expect((await user.run("search", "otters")).stdout).toContain("/a.md");
});
