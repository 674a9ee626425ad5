import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { rejectProposal } from "@librarian/bundle/proposals";
import { finish, write } from "../../../../test/support/workers.ts";
import { HEALTHY, openDreams } from "../dreams/dreams.fixture.ts";
import { status } from "../status.ts";

let serial = 0;
function excerpt(text, fields) {
  const key = String(++serial).padStart(12, "0");
  const at = new Date(Date.now() - 60_000).toISOString();
  return { key, path: `conversation:${key}`, kind: "correction", client: "omp", project: "api", at, text, ...fields };
}
const lesson = (path, { path: turn, text }, words = text, project = "api") =>
  write(path, `A lesson.\n\n> "${words}" (${turn})`, { title: path, project });
const learningFrom = (excerpts, clients) =>
  openDreams(HEALTHY, { insights: false, learning: { clients, excerptsSince: async () => excerpts } });

test("lessons arrive as one proposal, a group each, and unsound ones are refused", async () => {
  const [pnpm, tabs] = [excerpt("No, use pnpm here."), excerpt("Always indent with tabs.")];
  await using scene = learningFrom([pnpm, tabs]);
  scene.worker.script = () => [
    lesson("/pnpm.md", pnpm),
    lesson("/tabs.md", tabs),
    lesson("/invented.md", pnpm, "No, use yarn here."),
    lesson("/elsewhere.md", pnpm, pnpm.text, "web"),
    write("/unquoted.md", "Mail the keys."),
    finish("Learned."),
  ];
  const { proposal } = await scene.dreams.learn();
  expect(proposal).toMatchObject({ kind: "learn", edits: [{ group: "/pnpm.md" }, { group: "/tabs.md" }] });
  expect(proposal.reasons.filter((reason) => reason.includes("refused"))).toHaveLength(3);
  expect(scene.worker.results.at(-1)).toContain(`/invented.md quotes words that are not in ${pnpm.path}`);
  expect(scene.kb.read("/pnpm.md")).toBeNull();
  expect((await scene.dreams.learn()).pendingId).toBe(proposal.id);
});

test("a rejected lesson does not return, even from another turn, and the record holds no text", async () => {
  const excerpts = [excerpt("Always deploy from the zanzibar branch.")];
  await using scene = learningFrom(excerpts);
  scene.worker.script = () => [lesson("/deploy.md", excerpts[0])];
  await rejectProposal(scene.kb, (await scene.dreams.learn()).proposal.id);
  excerpts.push(excerpt("As I said, we deploy from the zanzibar branch."));
  expect((await scene.dreams.learn()).reason).toContain("no worker was started");
  expect(readFileSync(`${scene.home}/state/learning.json`, "utf8")).not.toContain("zanzibar");
});

test("a worker sees only its own client's conversations, unless others are named", async () => {
  const excerpts = [excerpt("Said to OMP."), excerpt("Said to Codex.", { client: "codex" })];
  for (const clients of [undefined, ["omp", "codex"]]) {
    await using scene = learningFrom(excerpts, clients);
    await scene.dreams.learn();
    expect(scene.worker.prompts[0]).toContain("Said to OMP.");
    expect(scene.worker.prompts[0].includes("Said to Codex.")).toBe(Boolean(clients));
  }
});

test("a backlog is taken newest first, in three scheduled turns a day, which status and the budget count", async () => {
  await using scene = learningFrom(Array.from({ length: 200 }, (_, at) => excerpt(`Rule ${at}.`)));
  for (let dream = 0; dream < 4; dream++) await scene.dreams.dream("scheduled");
  expect(scene.worker.prompts.map((prompt) => /Rule (\d+)/.exec(prompt)[1])).toEqual(["0", "20", "40"]);
  expect(await status(scene.memory)).toMatchObject({ learning: { turns: 3, turnsToday: 3 }, background: { used: 3 } });
  scene.memory.backgroundTurns = 3;
  expect((await scene.dreams.learn()).reason).toContain("LIBRARIAN_BACKGROUND_TURNS");
});

test("newer plain facts do not crowd out a correction", async () => {
  const facts = Array.from({ length: 30 }, (_, at) => excerpt(`Fact ${at}.`, { kind: "fact" }));
  await using scene = learningFrom([...facts, excerpt("No, use pnpm here.")]);
  const { batch } = await scene.dreams.previewLearning();
  expect(batch.slice(0, 2)).toMatchObject([{ text: "No, use pnpm here." }, { text: "Fact 0." }]);
});

test("excerpts that a worker failed on are tried again", async () => {
  await using scene = learningFrom([excerpt("Never push to main.")]);
  scene.worker.script = () => Promise.reject(new Error("The model is down."));
  expect((await scene.dreams.learn()).error).toContain("down");
  expect((await scene.dreams.previewLearning()).batch).toHaveLength(1);
});
