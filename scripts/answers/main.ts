// Checks filing and answers on your own harness and model, in a scratch bundle. docs/memory.md describes it.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clip, oneLine } from "@librarian/base/text";
import { type Concept, isInbox, KnowledgeBase } from "@librarian/bundle";
import { backendTitles } from "@librarian/harness/backends";
import type { QueryReply, Status, WriteReply } from "@librarian/memory";
import { QUESTIONS, WRITES } from "./cases.ts";

const root = mkdtempSync(join(tmpdir(), "librarian-answers-"));
const kb = new KnowledgeBase({ root });
const counts = { passed: 0, failed: 0 };

async function librarian<Reply>(...args: string[]): Promise<Reply> {
  const command = [join(import.meta.dir, "../librarian"), "--bundle", root, "--json", ...args];
  const child = Bun.spawn(command, { cwd: root, env: { ...process.env, GIT_AUTOCOMMIT: "false" }, stderr: "inherit" });
  const output = await new Response(child.stdout).text();
  if ((await child.exited) !== 0) process.exit(2);
  return JSON.parse(output) as Reply;
}

function check(passed: boolean, what: string, evidence: string): void {
  counts[passed ? "passed" : "failed"]++;
  console.log(passed ? `ok    ${what}` : `FAIL  ${what}\n      ${clip(oneLine(evidence), 400)}`);
}

const holds = (text: string, words: string[]): boolean =>
  words.every((word) => text.toLowerCase().includes(word.toLowerCase()));

async function filedConcepts(): Promise<Concept[]> {
  kb.rescan();
  return (await kb.find()).flatMap(({ path }) => (isInbox(path) ? [] : (kb.read(path) ?? [])));
}

if ((await librarian<Status>("status")).backend === "none") {
  console.error(`This needs a harness. Install ${backendTitles("or")} and run \`librarian setup\`.`);
  process.exit(2);
}

for (const { command, text, stored, replaces } of WRITES) {
  const reply = await librarian<WriteReply>(command, text);
  const concepts = await filedConcepts();
  check(reply.state === "filed" && concepts.some(({ body }) => holds(body, stored)), `filed: ${text}`, reply.text);
  if (!replaces) continue;
  const outdated = concepts.filter(
    ({ body, status }) => status !== "deprecated" && holds(body, [replaces]) && !holds(body, stored),
  );
  check(
    outdated.length === 0,
    `"${replaces}" no longer stands alone`,
    `It does in ${outdated.map(({ path }) => path)}.`,
  );
}

const { conformant, graph, details } = await librarian<Status>("status");
check(conformant && graph.healthy, "the bundle is valid, with no orphan or broken link", JSON.stringify(details));

for (const { text, answer: words } of QUESTIONS) {
  const { answer = "", sources, flagged, layer, text: reply } = await librarian<QueryReply>("query", text);
  const sound = layer !== "passages" && flagged.length === 0;
  if (words.length === 0) {
    check(
      sound && /\b(?:not?|nothing|unknown)\b|n['’]t\b/i.test(answer),
      `admits that it does not know: ${text}`,
      reply,
    );
    continue;
  }
  check(sound && holds(answer, words), `answered: ${text}`, reply);
  check(
    sound && holds(sources.map((path) => kb.read(path)?.body).join(), words),
    "and its citations hold the answer",
    reply,
  );
}

await kb.close();
console.log(
  `\n${counts.passed} of ${counts.passed + counts.failed} checks passed. The bundle and its traces are in ${root}.`,
);
process.exitCode = counts.failed > 0 ? 1 : 0;
