import { describe, expect, test } from "bun:test";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ourCodexHooks } from "@librarian/clients/edit";
import { codexHookHashes } from "@librarian/harness/codex/hook-hashes";
import { run } from "../../../../test/support/command.ts";
import { claudeCode, codex, hermes, omp } from "../../../../test/support/harnesses.ts";
import { connect, librarian } from "../../../../test/support/librarian.ts";
import { startModel } from "../../../../test/support/model.ts";
import { repoRoot, scratch, snapshot, writeFiles } from "../../../../test/support/scratch.ts";

const PROMPT = "Why does the install stop with ERR_PNPM_OUTDATED_LOCKFILE?";
const SAID = {
  brief: "Never push on a Friday",
  note: "run pnpm install without the frozen flag",
  gotcha: "Amounts are in cents",
  source: "jitter must stay",
};
const NOTES = {
  "rule.md": `---\ntype: Rule\ntitle: Releases\npinned: true\n---\n${SAID.brief}.\n`,
  "lockfile.md": `---\ntype: Fix\ntitle: Outdated lockfile\nproject: red/api\n---\nOn ERR_PNPM_OUTDATED_LOCKFILE, ${SAID.note}.\n`,
  "retry.md": `---\ntype: Decision\ntitle: Backoff\nproject: red/api\nsources: [{resource: "repo:/retry.ts"}]\n---\nThe ${SAID.source}.\n`,
  "cents.md": `---\ntype: Fix\ntitle: Refused charges\nproject: red/api\n---\nOn SHOP_BAD_AMOUNT: ${SAID.gotcha}.\n`,
};
/** Long enough that its end is not in its title, which the server's instructions list. */
const GOTCHA = `The tool declines every card, without giving a reason, if the number has a decimal point in it. ${SAID.gotcha}.`;
const SHOP = { command: process.execPath, args: [join(import.meta.dir, "shop.fixture.ts")] };
const ADD = { content: "The staging host is called heron." };
const ALL_ONCE = { brief: 1, note: 1, gotcha: 1, source: 1 };

/** A user of one real client, who has run setup with `flags`, and has notes and a project. */
async function userOf(harness, model, flags, files = {}) {
  const env = harness.env(model);
  const bundle = join(env.HOME, ".librarian/bundle");
  const cwd = scratch({
    ".git/config": '[remote "origin"]\nurl = git@host:red/api\n',
    ".git/HEAD": "ref: refs/heads/main\n",
  });
  writeFiles(bundle, NOTES);
  for (const [path, text] of Object.entries(files)) appendFileSync(join(env.HOME, path), text);
  const setup = await librarian(["setup", "--yes", "--backend", "none", ...flags], { env });
  expect(setup).toMatchObject({ code: 0 });
  await using agent = await connect({ env, cwd });
  const gotcha = { server: "shop", tool: "charge", kind: "arg_shape", basis: "observed", claim: GOTCHA };
  expect(await agent.call("librarian_note", gotcha)).not.toStartWith("Error");
  await agent.call("memory_search", { query: "lockfile" });
  return { env, cwd, bundle };
}

/**
 * Runs the commands, which together send the same prompt twice in one conversation. The model makes the `calls` one
 * after another, and "Done." ends a turn. Returns how often each text is in its first request and in its last.
 */
async function converse(model, user, commands, calls) {
  const replies = calls.map((call) => (call === "Done." ? call : { calls: [call] }));
  const isTurn = (request) => request.tools.length > 0;
  let last = "Done.";
  model.script = (request) => {
    if (!isTurn(request)) return "Done.";
    // OMP waits only 250 ms for its servers, and adds their tools later.
    const wasEarly = /^Tool \S+ not found/.test(request.results.at(-1) ?? "") && request.step > 0 && request.step < 5;
    if (wasEarly) return { ...last, delayMs: 2000 };
    last = replies.shift() ?? "Done.";
    return last;
  };
  for (const command of commands) expect(await run(command, user)).toMatchObject({ code: 0 });
  const bodies = model.requests.filter(isTurn).map(({ body }) => JSON.stringify(body));
  const count = (body, text) => body.split(text).length - 1;
  const counts = (body) => Object.fromEntries(Object.entries(SAID).map(([name, text]) => [name, count(body, text)]));
  expect(count(bodies.at(-1), PROMPT)).toBe(2);
  return { first: counts(bodies[0]), last: counts(bodies.at(-1)) };
}

const EXPECTED = { first: { ...ALL_ONCE, gotcha: 0, source: 0 }, last: ALL_ONCE };
const hasAdded = ({ bundle }) => Object.values(snapshot(bundle)).some((text) => text.includes("heron"));

describe.if(claudeCode.available())("Claude Code", () => {
  const SERVERS = { ".claude.json": JSON.stringify({ mcpServers: { shop: SHOP } }) };
  const ask = (...flags) => ["claude", "-p", PROMPT, "--allowedTools", "Write,mcp__shop__charge", ...flags];
  const talk = (model, user, prefix) =>
    converse(
      model,
      user,
      [ask(), ask("--continue")],
      [
        { name: "mcp__shop__charge" },
        { name: "Write", args: { file_path: join(user.cwd, "retry.ts"), content: "" } },
        "Done.",
        { name: `${prefix}memory_add`, args: ADD },
        { name: `${prefix}librarian_refresh` },
      ],
    );
  const lastRequest = (model) => JSON.stringify(model.requests.at(-1).body.messages);

  test("gets each text once, may add a note unasked, and may not start programs", async () => {
    using model = startModel();
    const user = await userOf(claudeCode, model, ["--client", "claude-code", "--hooks"], SERVERS);
    expect(await talk(model, user, "mcp__librarian__")).toEqual(EXPECTED);
    expect(hasAdded(user)).toBe(true);
    expect(lastRequest(model)).toMatch(/permissions to use mcp__librarian__librarian_refresh/);
    expect(model.requests.at(-1).tools).toContain("mcp__librarian__memory_search");

    const { allow } = JSON.parse(readFileSync(join(user.env.HOME, ".claude/settings.json"), "utf8")).permissions;
    await using agent = await connect(user);
    const { tools } = await agent.client.listTools();
    const mayRun = tools.filter(
      ({ name, annotations }) =>
        name === "memory_add" || (annotations.readOnlyHint && annotations.openWorldHint === false),
    );
    expect(tools.filter(({ name }) => allow.includes(`mcp__librarian__${name}`))).toEqual(mayRun);
  });

  test("gets the same from the plugin, whose hooks fall silent once integrate adds its own", async () => {
    using model = startModel();
    const user = await userOf(claudeCode, model, [], SERVERS);
    expect(await run(["claude", "plugin", "marketplace", "add", repoRoot], user)).toMatchObject({ code: 0 });
    expect(await run(["claude", "plugin", "install", "librarian@librarian"], user)).toMatchObject({ code: 0 });
    expect(await talk(model, user, "mcp__plugin_librarian_librarian__")).toEqual(EXPECTED);
    expect(hasAdded(user)).toBe(true);
    expect(lastRequest(model)).toMatch(/permissions to use mcp__plugin_librarian_librarian__librarian_refresh/);

    const start = `echo '{"hook_event_name": "SessionStart"}' | "$0" hook claude-code`;
    const pluginHook = () => run(["sh", "-c", start, join(repoRoot, "packages/install/plugin/run.sh")], user);
    expect((await pluginHook()).stdout).toContain(SAID.brief);
    await librarian(["integrate", "--client", "claude-code", "--hooks"], user);
    expect(await pluginHook()).toMatchObject({ code: 0, stdout: "" });
    expect((await librarian(["doctor"], user)).stdout).toContain("warn  Claude Code: plugin");
  });
});

describe.if(codex.available())("Codex", () => {
  test("gets each text once its user trusts the hooks, and doctor tells whether they do", async () => {
    using model = startModel();
    const user = await userOf(codex, model, ["--client", "codex", "--hooks"]);
    const folder = join(user.env.HOME, ".codex");
    const trust = async () =>
      (await librarian(["doctor", "--json"], user)).json().checks.find(({ name }) => name.includes("trust")).status;
    expect(await trust()).toBe("warn");
    // This is what /hooks writes.
    const hooksJson = readFileSync(join(folder, "hooks.json"), "utf8");
    const hashes = await codexHookHashes(user, hooksJson);
    for (const { place } of ourCodexHooks(folder)) {
      const state = `\n[hooks.state."${folder}/hooks.json:${place}"]\ntrusted_hash = "${hashes.get(place)}"\n`;
      appendFileSync(join(folder, "config.toml"), state);
    }
    expect(await trust()).toBe("ok");

    // Codex's own models call every tool from a script. It has no event for a failed MCP call, so a command fails.
    const exec = [
      "codex",
      "exec",
      "--skip-git-repo-check",
      "--sandbox",
      "danger-full-access",
      "--model",
      "gpt-6.3-astra",
    ];
    const script = (tool, input) => ({ name: "exec", input: `text(await tools.${tool}(${JSON.stringify(input)}))` });
    const calls = [
      script("exec_command", { cmd: "echo 'Error: SHOP_BAD_AMOUNT'; exit 1" }),
      script("apply_patch", "*** Begin Patch\n*** Add File: retry.ts\n+x\n*** End Patch\n"),
      "Done.",
      script("mcp__librarian__memory_add", ADD),
    ];
    const commands = [
      [...exec, PROMPT],
      [...exec, "resume", "--last", PROMPT],
    ];
    expect(await converse(model, user, commands, calls)).toEqual(EXPECTED);
    expect(hasAdded(user)).toBe(true);

    expect(JSON.stringify(model.requests.at(-1).body)).toContain("call memory_search before a task");

    writeFiles(folder, { "hooks.json": hooksJson.replace('"timeout": 10', '"timeout": 11') });
    expect(await trust()).toBe("warn");
  });
});

/** Prints whether the plugin gives the brief at each of four prompts, as Hermes calls it. */
const FOUR_PROMPTS = `
import runpy, sys
from agent.context_compressor import SUMMARY_PREFIX
before_prompt = runpy.run_path(sys.argv[1])["before_prompt"]
summary = [{"role": "user", "content": SUMMARY_PREFIX}]
for turn in [dict(session_id="chat", sender_id="7"), dict(session_id="s"), dict(session_id="s"), dict(session_id="s", conversation_history=summary)]:
    print(sys.argv[2] in str(before_prompt(user_message="yes", **turn)))
`;

describe.if(hermes.available())("Hermes", () => {
  test("gets each text once, the brief again after a compaction, and nothing in a chat service", async () => {
    using model = startModel();
    const servers = {
      ".hermes/config.yaml": `mcp_servers:\n  shop: ${JSON.stringify(SHOP)}\nmcp_discovery_timeout: 60\n`,
    };
    const user = await userOf(hermes, model, ["--hooks"], servers);
    const ask = ["hermes", "chat", "--quiet", "--query", PROMPT];
    const calls = [{ name: "mcp__shop__charge" }, { name: "write_file", args: { path: "retry.ts", content: "x" } }];
    expect(await converse(model, user, [ask, [...ask, "--continue"]], calls)).toEqual(EXPECTED);

    const plugin = join(user.env.HOME, ".hermes/plugins/librarian/__init__.py");
    const { stdout } = await run([join(hermes.command, "../python"), "-c", FOUR_PROMPTS, plugin, SAID.brief], user);
    expect(stdout.split("\n")).toEqual(["False", "True", "False", "True", ""]);
  });
});

describe.if(omp.available())("OMP", () => {
  test("gets each text once, and goes on without them when Librarian is gone", async () => {
    using model = startModel();
    const user = await userOf(omp, model, ["--hooks"], {
      ".omp/agent/mcp.json": JSON.stringify({ mcpServers: { shop: SHOP } }),
    });
    const ask = ["omp", "--no-title", "--print", PROMPT, PROMPT];
    const calls = [{ name: "write", args: { path: "retry.ts", content: "x" } }, { name: "mcp__shop_charge" }];
    expect(await converse(model, user, [ask], calls)).toEqual(EXPECTED);

    const extension = ".omp/agent/extensions/librarian.js";
    const text = readFileSync(join(user.env.HOME, extension), "utf8");
    writeFiles(user.env.HOME, { [extension]: text.replace("/usr/bin/env", "/absent") });
    expect((await converse(model, user, [ask], calls)).last).toEqual({ brief: 0, note: 0, gotcha: 0, source: 0 });
  });
});
