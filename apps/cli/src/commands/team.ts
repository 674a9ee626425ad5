import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { UserError } from "@librarian/base/errors";
import { lineForTerminal } from "@librarian/base/terminal-text";
import { plural } from "@librarian/base/text";
import type { Checkout } from "@librarian/bundle";
import {
  type CheckReport,
  CONFIG_FILE,
  checkRepository,
  findDocs,
  parseConfig,
  printConfig,
  setTrusted,
  share,
  Team,
} from "@librarian/bundle/team";
import { checkoutAt } from "@librarian/memory/project";
import type { Command } from "commander";
import type { App } from "../app.ts";
import { repeated } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { overlaps } from "../personal-bundle.ts";
import { notesAt } from "../team.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("init")
    .description("set this repository up for a team's notes")
    .option("--notes <folder>", "the folder of the team's notes", "memory")
    .option("--docs <glob>", "docs to search where they lie (repeatable; default: those that it finds)", repeated)
    .option("--no-docs", "search no docs")
    .action(async ({ notes: bundle, docs: given }: { notes: string; docs?: string[] | false }) => {
      const app = cli.app();
      const checkout = checkoutOf(app);
      if (Team.of(checkout)) {
        throw new UserError(`${checkout.root} has a ${CONFIG_FILE} already. Edit it, or run \`librarian trust\`.`);
      }
      const config = parseConfig(printConfig({ bundle, docs: given || [] }), checkout.root);
      checkNotPersonal(app, `${checkout.root}/${config.bundle}`);
      if (given === undefined) config.docs = await offerDocs(checkout, config.bundle);
      writeFileSync(`${checkout.root}/${CONFIG_FILE}`, printConfig(config), { flag: "wx" });
      const counts = await trust(app, new Team(checkout, config));
      const lines = [
        `Wrote ${CONFIG_FILE}. Commit it; each teammate then runs \`librarian trust\` once.`,
        `  Notes  ${config.bundle}/ (${counts.notes})`,
        `  Docs   ${config.docs.join(", ") || "none"} (${counts.docs})`,
        'Add a note with `librarian add --team "…"`, or move one of yours with `librarian share <path>`.',
      ];
      cli.print({ root: checkout.root, ...config, counts }, lines.join("\n"));
    });

  program
    .command("trust")
    .description("let hooks give this repository's notes and docs to your conversations")
    .option("--remove", "take that back")
    .action(async ({ remove }) => {
      const app = cli.app();
      const checkout = checkoutOf(app);
      const { project } = checkout;
      if (remove) {
        await setTrusted(app.settings.LIBRARIAN_HOME, checkout, false);
        return cli.print({ trusted: false, project }, `Hooks no longer give the notes of ${project}.`);
      }
      const team = Team.of(checkout);
      if (!team) throw new UserError(`There is no ${CONFIG_FILE} in ${checkout.root}. Run \`librarian init\`.`);
      const counts = await trust(app, team);
      const found = `${plural(counts.notes, "note")} and ${plural(counts.docs, "doc")}`;
      const text = `Trusted ${project}: hooks may give its ${found}, and all that you pull later, in every worktree of this clone.`;
      cli.print({ trusted: true, project, counts }, text);
    });

  program
    .command("share <path...>")
    .description("move personal notes to this repository's team notes")
    .action(async (paths: string[]) => {
      const app = cli.appOnExistingBundle();
      const notes = await notesAt(app, app.cwd);
      const shared = await share(notes.personal, notes.teamBase(), paths, app.actor);
      const moved = shared.moved.map(({ from, to }) => `Moved ${from} to ${to}.`);
      cli.print(shared, [...moved, ...shared.warnings, "Nothing is committed: read it, then commit it."].join("\n"));
      await notes.personal.saveOverview();
    });

  program
    .command("check")
    .description("check this repository's notes and docs, for CI; exits 1 on a fault")
    .option("--strict", "count a stale note as a fault")
    .action(({ strict }) => {
      // An archive of a repository has no `.git`.
      const folder = realpathSync.native(process.cwd());
      const report = checkRepository(checkoutAt(folder) ?? { root: folder, project: "", clone: folder }, { strict });
      cli.print(report, printReport(report));
      if (!report.ok) process.exitCode = 1;
    });

  /** The globs of the docs that were found, or those of them that a person at a terminal chooses. */
  async function offerDocs(checkout: Checkout, bundle: string): Promise<string[]> {
    const found = findDocs(checkout, bundle);
    const globs = found.map(({ glob }) => glob);
    if (found.length === 0 || cli.json || !process.stdin.isTTY || !process.stdout.isTTY) return globs;
    const { isCancel, multiselect } = await import("@clack/prompts");
    const options = found.map(({ glob, files }) => ({ value: glob, label: `${glob} (${plural(files, "file")})` }));
    const message = "Which docs should be searched along with the notes?";
    const chosen = await multiselect({ message, options, initialValues: globs, required: false });
    if (isCancel(chosen)) throw new UserError("Cancelled. Nothing was written.");
    return chosen;
  }
}

function checkoutOf({ cwd, settings }: App): Checkout {
  const checkout = checkoutAt(cwd, settings.HOME);
  if (!checkout) throw new UserError(`${cwd} is not in a Git repository. Run this in the team's checkout.`);
  return checkout;
}

function checkNotPersonal({ settings }: App, folder: string): void {
  const { BUNDLE_ROOT, file } = settings;
  const personal = existsSync(BUNDLE_ROOT) ? realpathSync.native(BUNDLE_ROOT) : BUNDLE_ROOT;
  if (!overlaps(personal, folder)) return;
  throw new UserError(
    `Your personal bundle, ${BUNDLE_ROOT}, overlaps the team's folder. Remove BUNDLE_ROOT from ${file} and your environment, or point it outside the repository. Then run this again.`,
  );
}

/** Records the yes and builds both indexes, so that the next hook can answer. */
async function trust(app: App, team: Team): Promise<{ notes: number; docs: number }> {
  await setTrusted(app.settings.LIBRARIAN_HOME, team.checkout, true);
  mkdirSync(app.settings.BUNDLE_ROOT, { recursive: true, mode: 0o700 });
  const combined = await notesAt(app, team.checkout.root);
  await combined.fingerprint();
  const files = team.files();
  const notes = files.filter((path) => team.isNote(path)).length;
  return { notes, docs: files.length - notes };
}

function printReport({ files, findings }: CheckReport): string {
  const lines = findings.map(({ file, line, severity, message }) =>
    lineForTerminal(`${file}:${line}: ${severity === "warning" ? "warning: " : ""}${message}`),
  );
  const faults = findings.filter(({ severity }) => severity === "error").length;
  const counts = `${plural(faults, "fault")}, ${plural(findings.length - faults, "warning")}`;
  return [...lines, `Checked ${plural(files, "file")}: ${counts}.`].join("\n");
}
