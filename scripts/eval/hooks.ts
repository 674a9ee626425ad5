// Measures how often a prompt is given the note that it needs, and how often one that needs none is left alone.
// See docs/hooks.md.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { environmentFor, install, LAUNCHER } from "./measure.ts";
import { readLines } from "./sets.ts";
import { interval } from "./statistics.ts";

const USAGE = "Usage: bun scripts/eval/hooks.ts --data <folder> [--words-only | --model <name or folder>]";
const NO_PROJECT = "elsewhere";

type Note = { id: string; title: string; text: string; project?: string; date?: string };
type Prompt = { text: string; project?: string; relevant: string[]; acceptable?: string[] };
type Env = Record<string, string>;

const folder = mkdtempSync(join(tmpdir(), "librarian-hooks-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

/** Writes the notes under numbers, so that a file's name gives nothing away. */
function writeNotes(notes: Note[]): void {
  mkdirSync(join(folder, "bundle"));
  for (const [at, { title, text, project, date }] of notes.entries()) {
    const fields = JSON.stringify({ type: "Note", title, project, timestamp: date });
    writeFileSync(join(folder, `bundle/${at}.md`), `---\n${fields}\n---\n\n${text}\n`);
  }
}

/** Runs a command in a checkout of the prompt's project. */
async function runFor({ project = NO_PROJECT }: Prompt, args: string[], env: Env, stdin = ""): Promise<string> {
  const cwd = join(folder, "projects", project);
  mkdirSync(join(cwd, ".git"), { recursive: true });
  const child = Bun.spawn([LAUNCHER, ...args], { cwd, env, stdin: new Blob([stdin]), stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  if (code !== 0 || stderr.includes("says nothing")) throw new Error(`librarian ${args[0]} failed: ${stderr}`);
  return stdout;
}

async function byWords(prompt: Prompt, env: Env): Promise<string> {
  const event = { hook_event_name: "UserPromptSubmit", session_id: crypto.randomUUID(), prompt: prompt.text };
  const answer = await runFor(prompt, ["hook", "claude-code"], env, JSON.stringify(event));
  return answer && JSON.parse(answer).hookSpecificOutput.additionalContext;
}

/** `recall` waits for the model, which a hook never does. */
async function withMeaning(prompt: Prompt, env: Env): Promise<string> {
  const { text, candidates } = JSON.parse(await runFor(prompt, ["recall", "--json", "-"], env, prompt.text));
  if (candidates.some(({ similarity }: { similarity?: number }) => similarity === undefined)) {
    throw new Error(`Meaning was not used for: ${prompt.text}`);
  }
  return text;
}

async function printRow(
  name: string,
  notes: Note[],
  prompts: Prompt[],
  ask: (prompt: Prompt) => Promise<string>,
): Promise<void> {
  const found: number[] = [];
  const silent: number[] = [];
  const useful: number[] = [];
  for (const prompt of prompts) {
    const { relevant, acceptable = [] } = prompt;
    const text = await ask(prompt);
    const given = [...text.matchAll(/^\/(\d+)\.md /gm)].map(([, at]) => notes[Number(at)]?.id ?? "");
    useful.push(...given.map((id) => Number(relevant.includes(id) || acceptable.includes(id))));
    if (relevant.length === 0) silent.push(Number(text === ""));
    else found.push(relevant.filter((id) => given.includes(id)).length / relevant.length);
  }
  console.log(`| ${[name, ...[found, silent, useful].map(interval)].join(" | ")} |`);
}

try {
  const { values } = parseArgs({
    options: { data: { type: "string" }, model: { type: "string" }, "words-only": { type: "boolean" } },
  });
  if (!values.data) throw new Error(USAGE);
  const notes = readLines<Note>(join(values.data, "corpus.jsonl"));
  const prompts = readLines<Prompt>(join(values.data, "queries.jsonl"));
  writeNotes(notes);
  const env = environmentFor(join(folder, "home"), folder);
  await runFor({ text: "", relevant: [] }, ["status"], env);

  console.log("In percent, with 95% bootstrap intervals.\n");
  console.log("| | Found | Silent | Given notes that are wanted |\n|---|---|---|---|");
  await printRow("Words alone", notes, prompts, (prompt) => byWords(prompt, env));
  if (!values["words-only"]) {
    await install(env, values.model ? [values.model] : []);
    await printRow("With meaning", notes, prompts, (prompt) => withMeaning(prompt, env));
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
