// Measures how many of the turns that hold a lesson the rules choose, and how many others. See docs/conversations.md.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Conversations } from "../../packages/conversations/src/index.ts";
import { ran, said } from "./records.ts";

const LINE = /^([PA$!])(\+?) (.+)$/gm;

/** Writes a labelled set as transcripts in `folder`, and prints what was found, missed and falsely chosen. */
export async function measureMoments(set: string, folder: string): Promise<void> {
  const labelled = new Map<string, { line: string; isLesson: boolean }>();
  let second = 0;
  const texts = readFileSync(join(import.meta.dir, `${set}.txt`), "utf8").split("\n\n");
  const files = texts.map((text, session) => {
    const records = [...text.matchAll(LINE)].map(([line, kind, plus, words = ""]) => {
      const at = new Date(++second * 1000).toISOString();
      const where = { sessionId: String(session), cwd: `/${session}`, timestamp: at };
      if (kind === "P" || kind === "$") labelled.set(at, { line, isLesson: plus === "+" });
      if (kind === "P" || kind === "A") return said(where, kind === "P" ? "user" : "assistant", words);
      return ran(where, words, "", kind === "!");
    });
    const file = join(folder, `${set}-${session}.jsonl`);
    writeFileSync(file, records.join(""));
    return { client: "claude-code" as const, file };
  });
  const conversations = new Conversations({
    home: join(folder, set),
    enabled: true,
    resident: false,
    findFiles: async () => files,
    projectOf: (cwd) => cwd,
    isMuted: () => false,
  });
  const chosen = new Set((await conversations.moments("")).map(({ at }) => at));
  const lines = (isLesson: boolean, isChosen: boolean): string[] =>
    [...labelled]
      .filter(([at, one]) => one.isLesson === isLesson && chosen.has(at) === isChosen)
      .map(([, one]) => one.line);
  const [found, missed, wrong, passed] = [
    lines(true, true),
    lines(true, false),
    lines(false, true),
    lines(false, false),
  ];
  console.log(
    `${set}: found ${found.length} of ${found.length + missed.length} lessons, and chose ${wrong.length} of ${wrong.length + passed.length} other turns`,
  );
  for (const line of missed) console.log(`  missed: ${line}`);
  for (const line of wrong) console.log(`  false: ${line}`);
}
