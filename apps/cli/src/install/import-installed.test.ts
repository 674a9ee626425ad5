import { expect, test } from "bun:test";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { KnowledgeBase } from "@librarian/bundle";
import { approveProposal } from "@librarian/bundle/proposals";
import { librarian } from "../../../../test/support/librarian.ts";
import { minimalEnv, scratch, writeFiles } from "../../../../test/support/scratch.ts";

const KEY = `ghp_${"a1B2".repeat(9)}`;

function newUser() {
  const HOME = scratch({ "my.code/web-app/.git/config": '[remote "origin"]\n\turl = git@host:red/web.git\n' });
  const checkout = join(HOME, "my.code/web-app");
  const claude = `.claude/projects/${checkout.replace(/[^a-zA-Z0-9]/g, "-")}/memory`;
  writeFiles(HOME, {
    ".claude/CLAUDE.md": `\ufeff# Style\r\nUse tabs. The token is ${KEY}\r\n`,
    ".claude/rules/ts/api.md": '---\npaths: ["src/**"]\npinned: true\n---\nValidate input.\n',
    [`${claude}/MEMORY.md`]: "# Memory\n\n- [Deploys](deploys.md) - when\n",
    [`${claude}/deploys.md`]: "---\nname: Deploys\ndescription: Use when: shipping\ntype: project\n---\nOn Tuesdays.\n",
    ".claude/projects/-gone-api/memory/MEMORY.md": "The port is 81.\n",
    ".codex/AGENTS.md": "Be brief.\n",
    ".codex/AGENTS.override.md": "",
    ".gemini/GEMINI.md": "Be brief.",
    ".hermes/memories/USER.md": "Likes tea.\n§\nLives by the sea.",
    [`.omp/agent/memories/-${checkout.replaceAll("/", "-")}--/learned.md`]: "- Run the linter.\n",
  });
  const env = minimalEnv({ HOME, LIBRARIAN_AGENT_BACKEND: "none" });
  const run = async (...args) => (await librarian([...args, "--json"], { env })).json();
  return { HOME, root: join(HOME, ".librarian/bundle"), run };
}

test("each client's memory is staged once, with its project and where it came from", async () => {
  const { HOME, root, run } = newUser();
  const { proposal } = await run("import", "--installed");
  expect(proposal.reasons).toEqual([
    expect.stringContaining("-gone-api"),
    expect.stringContaining("~/.claude/CLAUDE.md"),
  ]);
  expect(await run("import", "--installed")).toEqual({
    ran: false,
    reason: expect.stringContaining("waits for review"),
  });

  const kb = new KnowledgeBase({ root });
  await approveProposal(kb, proposal.id, "human:test");
  await kb.close();
  const texts = proposal.paths.map((path) => readFileSync(root + path, "utf8"));
  const notes = texts.map((text) => Bun.YAML.parse(text.split("---\n")[1]));
  expect(notes.map(({ title, project, loaded_by }) => [title, project, ...loaded_by])).toEqual([
    ["Likes tea", undefined, "hermes"],
    ["Lives by the sea", undefined, "hermes"],
    ["api", undefined, "claude-code"],
    ["Style", undefined, "claude-code"],
    ["Deploys", "red/web", "claude-code"],
    ["MEMORY", "-gone-api", "claude-code"],
    ["AGENTS", undefined, "codex", "gemini"],
    ["learned", "red/web", "omp"],
  ]);
  expect(notes[2].imported_from).toBe("~/.claude/rules/ts/api.md");
  expect(notes[4].description).toBe("Use when: shipping");
  expect(texts[2]).toEndWith("Applies to: src/**\n\nValidate input.\n");
  expect(texts.join()).not.toMatch(new RegExp(`pinned|${KEY}`));

  renameSync(root + proposal.paths[4], join(root, "deploys.md"));
  writeFiles(HOME, { ".gemini/GEMINI.md": "Answer in French.\n" });
  expect((await run("import", "--installed")).proposal.paths).toEqual([expect.stringContaining("/imported/gemini/")]);
});

test("setup stages them only when it is told to", async () => {
  const { run } = newUser();
  expect((await run("setup", "--yes")).imported).toBeUndefined();
  expect((await run("setup", "--yes", "--import")).imported).toMatchObject({ ran: true });
});
