// Measures how well secrets are recognised: `bun scripts/secrets/main.ts [--list] [folder ...]`. The folders, by default
// the installed packages, are searched for READMEs and `.env` examples. `--list` prints every miss and false alarm.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { findSecrets } from "../../packages/base/src/secrets/find.ts";
import { type LabelledLine, readLabelled } from "./lines.ts";

const ROOT = join(import.meta.dir, "../..");
const REAL_FILES = { READMEs: /^readme\.md$/i, ".env examples": /env.*\.(?:example|sample|template)$/i };
/** The lines of real files on which a mistake is likely. A share of all lines would flatter. */
const AT_RISK = /pass|secret|token|key|auth|:\/\/\S*@/i;

const { values, positionals } = parseArgs({ options: { list: { type: "boolean" } }, allowPositionals: true });

function share(part: number, whole: number): string {
  return `${part} of ${whole} (${((100 * part) / (whole || 1)).toFixed(2)}%)`;
}

function list(what: string, lines: string[]): void {
  if (values.list) for (const line of lines) console.log(`  ${what}: ${JSON.stringify(line.slice(0, 200))}`);
}

/** A secret counts as caught only when all of it is. */
function isCaught({ text, secret }: LabelledLine): boolean {
  return findSecrets(text).some(({ start, end }) => secret && start <= secret.start && end >= secret.end);
}

function measureLabelled(name: string): void {
  const lines = readLabelled(join(import.meta.dir, `${name}.txt`));
  const { secrets = [], harmless = [] } = Object.groupBy(lines, ({ secret }) => (secret ? "secrets" : "harmless"));
  const missed = secrets.filter((line) => !isCaught(line)).map(({ text }) => text);
  const alarms = harmless.map(({ text }) => text).filter((text) => findSecrets(text).length > 0);
  const caught = share(secrets.length - missed.length, secrets.length);
  console.log(`${name}: caught ${caught}, false alarms ${share(alarms.length, harmless.length)}`);
  list("missed", missed);
  list("false alarm", alarms);
}

/** Published files are taken to hold no secret, so every finding counts as a false alarm, even a realistic example. */
function measureReal(name: string, files: string[]): void {
  const texts = [...new Set(files.map((file) => readFileSync(file, "utf8")))];
  const started = process.cpuUsage();
  const findings = texts.map(findSecrets);
  const { user, system } = process.cpuUsage(started);
  const linesByFile = texts.map((text) => text.split(/\r\n?|\n/));
  const flagged = findings.flatMap((secrets, i) => {
    const numbers = new Set(secrets.map(({ line }) => line));
    return [...numbers].map((line) => linesByFile[i]?.[line - 1] ?? "");
  });
  const atRisk = linesByFile.flat().filter((line) => AT_RISK.test(line));
  const size = (texts.join("").length / 1e6).toFixed(1);
  const cost = `${size} MB in ${Math.round((user + system) / 1000)} ms of CPU`;
  console.log(`${texts.length} ${name} (${cost}): false alarms ${share(flagged.length, atRisk.length)} lines at risk`);
  list("false alarm", flagged);
}

measureLabelled("tuning");
measureLabelled("held-out");
const folders = positionals.length > 0 ? positionals : [join(ROOT, "node_modules"), join(ROOT, ".tools")];
const everyFile = new Bun.Glob("**/*");
const files = folders.flatMap((cwd) => [...everyFile.scanSync({ cwd, dot: true, absolute: true })]);
for (const [name, pattern] of Object.entries(REAL_FILES)) {
  measureReal(
    name,
    files.filter((file) => pattern.test(basename(file))),
  );
}
