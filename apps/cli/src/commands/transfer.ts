import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, resolve } from "node:path";
import { codeOf, messageOf, UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import type { KnowledgeBase } from "@librarian/bundle";
import { type Exported, exportBundle, importPath, type ProposalOutcome, stageImport } from "@librarian/bundle/transfer";
import { importMcpLibrarian, isMcpLibrarianFolder } from "@librarian/playbooks/import";
import { TemporaryFile } from "@librarian/web/temporary-file";
import { type Command, Option } from "commander";
import type { Cli } from "../cli.ts";
import { importInstalled } from "../install/import-installed.ts";
import { importReport } from "../install/import-report.ts";

interface ImportFlags {
  installed?: boolean;
  replace?: boolean;
  into?: string;
  keepSecrets?: boolean;
}

/** No command applies a proposal. Only the web service does, for a person who holds `AUTH_TOKEN`. */
export function addCommands(program: Command, cli: Cli): void {
  program
    .command("import [source]")
    .description("stage an export, a folder of Markdown, Hermes's memory or mcp-librarian's data for review")
    .addOption(
      new Option("--installed", "stage the memory files that your clients keep").conflicts(["replace", "into"]),
    )
    .option("--replace", "also delete what the source lacks")
    .option("--into <folder>", "the bundle folder for Markdown or Hermes's memory")
    .option("--keep-secrets", "do not redact keys and passwords in Markdown or a client's memory")
    .action((source: string | undefined, flags: ImportFlags, command: Command) => {
      if (Boolean(source) === Boolean(flags.installed)) command.error("error: give either a source or --installed");
      return runImport(cli, source, flags);
    });

  program
    .command("export [file]")
    .description("write the bundle as librarian.bundle.v1 JSON, to a file or standard output")
    .action((file?: string) => runExport(cli, file));
}

/** `librarian import`: stages a proposal, which only the web UI can apply. */
async function runImport(cli: Cli, source: string | undefined, flags: ImportFlags): Promise<void> {
  const app = cli.app();
  const outcome = source
    ? await stage(await app.kb(), resolve(app.cwd, source), flags)
    : await importInstalled(app, flags.keepSecrets);
  const { json, lines } = importReport(outcome);
  cli.print(json, lines.join("\n"));
}

/** `librarian export`: to a file, or to standard output. */
async function runExport(cli: Cli, file?: string): Promise<void> {
  const app = cli.app();
  const kb = await app.kb();
  const target = file && file !== "-" ? resolve(app.cwd, file) : undefined;
  const exported = await (target ? exportToFile(kb, target) : exportToOutput(kb));
  for (const { path, reason } of exported.skipped) cli.warn(`Left out ${JSON.stringify(path)}: ${reason}`);
  if (!target) return;
  const counts = `${plural(exported.concepts, "concept")} and ${plural(exported.files, "other file")}`;
  cli.print({ file: target, ...exported }, `Exported ${counts} to ${target}.`);
}

async function stage(
  kb: KnowledgeBase,
  path: string,
  { replace, into, keepSecrets }: ImportFlags,
): Promise<ProposalOutcome> {
  const strategy = replace ? "replace" : "merge";
  if (!isMcpLibrarianFolder(path)) return importPath(kb, path, { strategy, into, keepSecrets });
  if (into) throw new UserError("Playbooks have their own place in the bundle. Leave --into out.");
  const { edits, remarks } = await importMcpLibrarian(kb, path);
  const files = edits.flatMap(({ path, after }) => (after ? [{ path, bytes: after }] : []));
  return stageImport(kb, { name: `the playbooks in ${basename(path)}`, files, notes: remarks }, strategy);
}

/** An earlier export of that name is replaced only by a whole one. */
async function exportToFile(kb: KnowledgeBase, file: string): Promise<Exported> {
  if (existsSync(file) && !statSync(file).isFile()) {
    throw new UserError(`${file} is not a file. Name one such as memory.json, or none to print the export.`);
  }
  const target = existsSync(file) ? realpathSync(file) : file;
  if (target.startsWith(`${kb.root}/`)) throw new UserError(`${file} is inside the bundle. Export to another folder.`);
  const temporary = `${target}.${process.pid}.tmp`;
  let descriptor: number | undefined;
  try {
    const opened = openSync(temporary, "wx", 0o600);
    descriptor = opened;
    const exported = await exportBundle(kb, (part) => writeFileSync(opened, part));
    fsyncSync(opened);
    renameSync(temporary, target);
    return exported;
  } catch (error) {
    throw codeOf(error)
      ? new UserError(`${file} cannot be written (${messageOf(error)}). Choose another place.`)
      : error;
  } finally {
    if (descriptor !== undefined) {
      closeSync(descriptor);
      rmSync(temporary, { force: true });
    }
  }
}

/** Through a temporary file, so that a slow reader keeps no writer of the bundle waiting. */
async function exportToOutput(kb: KnowledgeBase): Promise<Exported> {
  using copy = new TemporaryFile();
  const exported = await exportBundle(kb, (part) => copy.write(part));
  for await (const chunk of copy.stream()) await new Promise((written) => process.stdout.write(chunk, written));
  return exported;
}
