import { expect, test } from "bun:test";
import { join } from "node:path";
import { minimalEnv, scratch } from "../../test/support/scratch.ts";

const lines = (...rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const skill = (id, description) => ({ id, description, text: `---\nname: ${id}\ndescription: ${description}\n---\n` });
// In each set, words find the first query's answer and not the second's.
const queries = lines(
  { text: "otter", relevant: ["a"], evidence: ["otter"] },
  { text: "otter", relevant: ["b"], evidence: ["heron"] },
);

async function recall(files) {
  const command = [process.execPath, join(import.meta.dir, "recall.ts"), "--data", scratch(files), "--words-only"];
  const child = Bun.spawn(command, { env: minimalEnv(), stderr: "pipe" });
  return { stdout: await child.stdout.text(), stderr: await child.stderr.text(), code: await child.exited };
}

test("measures notes, tools and skills through their public tools", async () => {
  const { stdout, code } = await recall({
    "notes/corpus.jsonl": lines({ id: "a", title: "A", text: "otter" }, { id: "b", title: "B", text: "heron" }),
    "tools/corpus.jsonl": lines({ id: "a", name: "feed_otter" }, { id: "b", name: "feed_heron", server: "birds" }),
    "skills/corpus.jsonl": lines(skill("a", "otter"), skill("b", "heron")),
    ...Object.fromEntries(["notes", "tools", "skills"].map((set) => [`${set}/queries.jsonl`, queries])),
  });
  for (const set of ["notes", "tools", "skills"]) expect(stdout).toContain(`| ${set} | 2 | 50.0 (0.0 to 100.0) |`);
  expect(stdout).toContain("| notes, held-out half | 1 | 0.0 (0.0 to 0.0) |");
  expect(stdout).toMatch(/\| notes, evidence in \d+ characters \| 2 \| 50\.0 /);
  expect(code).toBe(0);
});

test("refuses a label that names nothing", async () => {
  const failed = await recall({ "corpus.jsonl": lines({ id: "a", text: "otter" }), "queries.jsonl": queries });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("Query 2") });
});
