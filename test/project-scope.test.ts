// What nobody searched for comes only from this project's notes and global ones that still exist.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { note } from "../packages/bundle/src/bundle.fixture.ts";
import { chat } from "../packages/memory/src/chat.ts";
import { openDreams } from "../packages/memory/src/dreams/dreams.fixture.ts";
import { add, query } from "../packages/memory/src/index.ts";
import { connect, librarian, offlineEnv } from "./support/librarian.ts";
import { scratch } from "./support/scratch.ts";

const NOTES = {
  "quokka/plan.md": "---\ntype: Quokka Plan\ntitle: Quokka merger\nproject: red/api\n---\n\nThe quokka deploy.\n",
  "ops/blue.md": note("Wombat deploy.", "title: Wombat\nproject: blue/api"),
  "ops/old.md": note("Numbat deploy.", "title: Numbat\nproject: api"),
  "me.md": note("Dingo tabs.", "title: Dingo"),
  "gone.md": note("Bilby.", "title: Bilby"),
};

const clone = (name) => scratch({ ".git/config": `[remote "origin"]\n\turl = git@example.com:${name}.git\n` });

test("instructions and only_project name no other project's note, and instructions no deleted one", async () => {
  const bundle = scratch(NOTES);
  const env = offlineEnv(bundle);
  const instructionsIn = async (cwd) => {
    await using mcp = await connect({ env, cwd });
    return mcp.client.getInstructions();
  };
  const cwd = clone("blue/api");
  expect(await instructionsIn(cwd)).not.toMatch(/quokka/i);
  await librarian(["maintain"], { env });
  rmSync(`${bundle}/gone.md`);

  await using mcp = await connect({ env, cwd });
  const instructions = mcp.client.getInstructions();
  expect(instructions).not.toMatch(/quokka|bilby/i);
  for (const title of ["Wombat", "Numbat", "Dingo"]) expect(instructions).toContain(title);
  expect(await instructionsIn(scratch())).not.toMatch(/quokka|wombat|numbat|ops \d/i);

  expect(await mcp.call("memory_search", { query: "deploy" })).toContain("quokka");
  const kept = await mcp.call("memory_search", { query: "deploy", only_project: true });
  expect(kept.match(/^\d\. \S+/gm)).toHaveLength(2);
  const typed = await librarian(["search", "deploy", "--project", "api", "--only-project", "--json"], { env });
  expect(typed.json().hits).toHaveLength(3);
});

test("a worker's prompt holds no other project's recent notes, layout, passages to file by, or answers", async () => {
  await using it = openDreams(NOTES);
  const memory = { ...it.memory, hotMs: 3_600_000 };
  const project = "blue/api";
  const asked = async (work) => {
    const first = it.worker.prompts.length;
    await work();
    return it.worker.prompts[first];
  };
  const witnesses = memory.cache.versionsOf(["/quokka/plan.md"]);
  const earlier = { question: "Plans?", project, text: "A quokka.", cited: ["/quokka/plan.md"], witnesses };
  await memory.cache.set("answer", "earlier", earlier);

  const question = await asked(() => query(memory, { question: "Favourite colour?", project }));
  expect(question).toContain("Wombat");
  const chatting = await asked(() => chat(memory, [{ role: "user", content: "Favourite colour?" }]));
  const filing = await asked(() => add(memory, { content: "We deploy on Fridays.", project }));
  expect(filing).toContain("/ops/blue.md");
  for (const prompt of [question, chatting, filing]) expect(prompt).not.toMatch(/quokka/i);
});
