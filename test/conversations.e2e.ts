import { expect, test } from "bun:test";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { confirm } from "../apps/web/e2e/scenes.fixture.ts";
import { hasChromium, startWeb, visit } from "./support/browser.ts";
import { run } from "./support/command.ts";
import { claudeCode, codex } from "./support/harnesses.ts";
import { connect, librarian } from "./support/librarian.ts";
import { startModel } from "./support/model.ts";
import { everyByte, scratch } from "./support/scratch.ts";
import { finish, write } from "./support/workers.ts";

const CORRECTION = "No, on ERR_PNPM_OUTDATED_LOCKFILE we use scripts/relock, not pnpm install.";
const LAST_WORDS = "Understood, and the heron flies.";
const LESSON = "On ERR_PNPM_OUTDATED_LOCKFILE, run scripts/relock";
const PROMPT = "Why does the install stop with ERR_PNPM_OUTDATED_LOCKFILE?";

test.if(claudeCode.available() && codex.available() && hasChromium())(
  "a correction typed in Codex is found, proposed, approved in the browser, given to Claude Code, and forgotten",
  async () => {
    using model = startModel(() => LAST_WORDS);
    const base = claudeCode.env(model, codex.env(model).HOME);
    const home = join(base.HOME, ".librarian");
    const env = { ...base, BUNDLE_ROOT: join(home, "bundle") };
    const cwd = scratch({
      ".git/config": '[remote "origin"]\nurl = git@host:red/api\n',
      ".git/HEAD": "ref: refs/heads/main\n",
    });
    const user = { env, cwd };
    mkdirSync(env.BUNDLE_ROOT, { recursive: true });
    const setup = await librarian(["setup", "--yes", "--backend", "codex", "--client", "claude-code", "--hooks"], user);
    expect(setup).toMatchObject({ code: 0 });
    expect(await run(["codex", "exec", "--skip-git-repo-check", CORRECTION], user)).toMatchObject({ code: 0 });

    expect((await librarian(["conversations", "search", "relock"], user)).stderr).toContain("LIBRARIAN_CONVERSATIONS");
    appendFileSync(join(home, ".env"), "\nLIBRARIAN_CONVERSATIONS=true\n");
    const { hits } = (await librarian(["conversations", "search", "relock", "--json"], user)).json();
    expect(hits).toMatchObject([{ client: "codex", project: "red/api", role: "person", text: CORRECTION }]);
    const { path } = hits[0];
    await using agent = await connect(user);
    const search = () => agent.call("memory_search", { query: "relock", in: "conversations" });
    expect(await search()).toContain(path);
    expect(await agent.call("memory_read", { path })).toContain(LAST_WORDS);
    expect(await agent.call("memory_search", { query: "relock" })).toStartWith("Nothing matches");

    expect((await librarian(["learn"], user)).stderr).toContain("LIBRARIAN_LEARN");
    appendFileSync(join(home, ".env"), "LIBRARIAN_LEARN=true\n");
    const body = `${LESSON}.\n\n> "${CORRECTION}" (${path})`;
    model.script = [
      { calls: [write("/relock.md", body, { title: "Outdated lockfile", project: "red/api" }), finish("One lesson.")] },
    ];
    const learned = (await librarian(["learn", "--json"], user)).json();
    expect(learned).toMatchObject({ ran: true, paths: ["/relock.md"] });
    expect(model.requests.at(-1).prompt).toContain(CORRECTION);
    expect(JSON.parse(await agent.call("memory_status"))).toMatchObject({
      learning: { turns: 1 },
      conversations: { turns: 2 },
    });

    await using web = await startWeb({ env });
    await using tab = await visit(web, `/dreams/${learned.proposalId}`);
    await confirm(tab.page, "Apply");
    await tab.page.getByText("Applied.").waitFor();

    const start = JSON.stringify({ hook_event_name: "SessionStart", session_id: "next", cwd });
    expect((await librarian(["hook", "codex"], { ...user, stdin: start })).stdout).toContain(LAST_WORDS);
    model.script = () => "Done.";
    expect(await run(["claude", "-p", PROMPT], user)).toMatchObject({ code: 0 });
    const given = JSON.stringify(model.requests.findLast(({ tools }) => tools.length > 0).body);
    expect(given).toContain(LESSON);
    expect(given).toContain("The last conversation here was in codex");
    expect(given).not.toContain(LAST_WORDS);
    expect(await agent.call("memory_search", { query: "install stop", in: "conversations" })).toContain(
      "(claude-code, red/api",
    );
    expect(await search()).not.toContain(LESSON);

    const muted = { cwd, env: { ...env, LIBRARIAN_MUTE: "true" } };
    expect(await run(["claude", "-p", "A private word about pelicans."], muted)).toMatchObject({ code: 0 });
    expect(await agent.call("memory_search", { query: "pelicans", in: "conversations" })).toStartWith("Nothing");

    expect((await librarian(["forget", "/relock.md", "--yes"], user)).stdout).toContain("conversation index");
    expect(await search()).toStartWith("Nothing");
    expect(everyByte(join(home, "cache")) + everyByte(join(home, "state"))).not.toContain("relock");
    expect((await librarian(["learn"], user)).stdout).toContain("no worker was started");
  },
);
