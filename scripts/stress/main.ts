// Many writers, then many kills, on one scratch bundle. docs/guarantees.md gives the method and the current result.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { audit } from "./audit.ts";

const { values } = parseArgs({
  options: {
    writers: { type: "string", default: "8" },
    writes: { type: "string", default: "1000" },
    kills: { type: "string", default: "200" },
  },
});
const [writers, writes, kills] = [Number(values.writers), Number(values.writes), Number(values.kills)];
const root = mkdtempSync(join(tmpdir(), "librarian-stress-"));
const acknowledged: string[] = [];
const [lost, inconsistencies] = [new Set<string>(), new Set<string>()];

/** Runs a writer to its end, or kills it `killAfterMs` after its first acknowledged write. */
async function runWriter(name: string, count: number, killAfterMs?: number): Promise<void> {
  const child = Bun.spawn([
    process.execPath,
    "--no-env-file",
    join(import.meta.dir, "writer.ts"),
    root,
    name,
    String(count),
  ]);
  let output = "";
  for await (const chunk of child.stdout) {
    if (!output && killAfterMs !== undefined) setTimeout(() => child.kill("SIGKILL"), killAfterMs);
    output += Buffer.from(chunk).toString();
  }
  if ((await child.exited) !== 0 && child.signalCode !== "SIGKILL") inconsistencies.add(`writer ${name} failed`);
  acknowledged.push(...output.split("\n").slice(0, -1));
}

async function check(): Promise<number> {
  const result = await audit(root, acknowledged);
  for (const id of result.lost) lost.add(id);
  for (const finding of result.inconsistencies) inconsistencies.add(finding);
  return result.stored;
}

const share = (writer: number): number => Math.floor((writes + writer) / writers);
await Promise.all(Array.from({ length: writers }, (_, writer) => runWriter(`w${writer}`, share(writer))));
console.log(`${writers} writers: ${acknowledged.length} writes acknowledged, ${await check()} stored.`);

// Two at a time, so that some commits are settled by a live rival and some by the next process to open the bundle.
let [interrupted, stored] = [0, 0];
for (let killed = 0; killed < kills; killed += 2) {
  await Promise.all([killed, killed + 1].map((n) => runWriter(`wk${n}`, Number.POSITIVE_INFINITY, Math.random() * 80)));
  if (existsSync(join(root, ".librarian/commit/journal.json"))) interrupted++;
  stored = await check();
}
console.log(`${kills} kills: ${acknowledged.length} writes acknowledged in all, ${stored} stored.`);
console.log(`${interrupted} of ${Math.ceil(kills / 2)} audits began with an interrupted commit to settle.`);
console.log(`Acknowledged writes lost: ${lost.size}. Inconsistencies: ${inconsistencies.size}.`);

if (lost.size + inconsistencies.size === 0) rmSync(root, { recursive: true });
else {
  console.log([...lost, ...inconsistencies].slice(0, 20).join("\n"), `\nThe bundle is kept in ${root}.`);
  process.exitCode = 1;
}
