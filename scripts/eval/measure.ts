import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { type CorpusFolder, settingsFor, writeCorpus } from "./corpus-folder.ts";
import type { LabelledQuery, LabelledSet } from "./sets.ts";
import { evidenceShown, recallAt } from "./statistics.ts";

export const LAUNCHER = join(import.meta.dir, "../librarian");
const PATIENCE_MS = 600_000;

export interface Run {
  /** A scratch folder for homes, bundles and catalogs. */
  folder: string;
  k: number;
  /** Whether to measure with meaning too, and the arguments for `librarian embeddings install`. */
  meaning?: string[];
}

/** How one query fared. `evidence` and `chars` are those of the default reply, for a query that names its evidence. */
export interface Outcome {
  isHeldOut: boolean;
  recall: number;
  evidence?: number;
  chars?: number;
}

/** Each query's outcome, by words alone and with meaning. A group of queries gets a bundle of its own. */
export async function measure(set: LabelledSet, run: Run): Promise<{ words: Outcome[]; meaning: Outcome[] }> {
  const outcomes = { words: [] as Outcome[], meaning: [] as Outcome[] };
  for (const [at, [group, queries]] of [...Map.groupBy(set.queries, ({ group }) => group)].entries()) {
    const folder = join(run.folder, "sets", set.name, String(at));
    const corpus = set.corpus.filter((item) => group === undefined || item.group === group);
    const corpusFolder = writeCorpus(folder, corpus);
    const environment = (home: string) => environmentFor(join(run.folder, home), folder);
    outcomes.words.push(...(await search(environment("words"), corpusFolder, queries, run.k, false)));
    if (!run.meaning) continue;
    await install(environment("meaning"), run.meaning);
    outcomes.meaning.push(...(await search(environment("meaning"), corpusFolder, queries, run.k, true)));
  }
  return outcomes;
}

/** None of the user's own notes, servers or skills; only what reaching the network takes. */
export function environmentFor(home: string, corpusFolder: string): Record<string, string> {
  const network = Object.entries(process.env).filter(([name]) => /proxy|cert|registry|^HF_ENDPOINT$/i.test(name));
  return {
    ...(Object.fromEntries(network) as Record<string, string>),
    ...settingsFor(corpusFolder),
    HOME: home,
    PATH: "/usr/bin:/bin",
    BUN_COMMAND: process.execPath,
    LIBRARIAN_AGENT_BACKEND: "none",
    LIBRARIAN_WAIT: "9m",
    LIBRARIAN_PROBE_TIMEOUT: "2m",
  };
}

export async function install(env: Record<string, string>, model: string[]): Promise<void> {
  const child = Bun.spawn([LAUNCHER, "embeddings", "install", ...model], { env, stdout: "ignore" });
  if ((await child.exited) !== 0) throw new Error("The model could not be installed. Try --words-only.");
}

async function search(
  env: Record<string, string>,
  { tool, first, ids }: CorpusFolder,
  queries: LabelledQuery[],
  k: number,
  byMeaning: boolean,
): Promise<Outcome[]> {
  const client = new Client({ name: "recall", version: "1" });
  await client.connect(new StdioClientTransport({ command: LAUNCHER, args: ["mcp"], env, cwd: "/" }));
  const call = async (name: string, args: Record<string, unknown>): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: args }, { timeout: PATIENCE_MS });
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    if (isError || text.startsWith("Error:")) throw new Error(`${name}: ${text}`);
    return text;
  };
  try {
    if (first && !byMeaning) await call(first, {});
    const outcomes: Outcome[] = [];
    for (const { text, wanted, evidence, isHeldOut } of queries) {
      const reply = await call(tool, { query: text, limit: k });
      // A figure counts only if it was measured the way that its column says.
      if (/^Matched (?:partly )?by words/m.test(reply) === byMeaning) throw new Error(`Unexpected reply: ${reply}`);
      const shown = [...reply.matchAll(/^\d+\. (.+)$/gm)].map(([, id = ""]) => ids.get(id) ?? `other: ${id}`);
      const recall = recallAt(k, shown, wanted);
      const usual = evidence.length > 0 ? await call(tool, { query: text }) : undefined;
      const inReply = usual === undefined ? {} : { evidence: evidenceShown(usual, evidence), chars: usual.length };
      outcomes.push({ isHeldOut, recall, ...inReply });
    }
    return outcomes;
  } finally {
    await client.close();
  }
}
