import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { type Selection, serializeSnapshot } from "@librarian/capabilities/snapshot";
import { writeProject } from "@librarian/edge/project";
import type { Command } from "commander";
import { repeated } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { selectionOf } from "../snapshot-selection.ts";

interface Flags {
  public?: boolean;
  exclude?: string[];
}

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("snapshot <folder>")
    .description("write a Cloudflare Worker that serves your local and reviewed skills")
    .option("--public", "let it answer anyone while it has no MCP_TOKEN")
    .option("--exclude <id>", "leave this capability out (repeatable)", repeated)
    .action((folder: string, flags: Flags) => writeSnapshot(cli, resolve(folder), flags));
}

async function writeSnapshot(cli: Cli, folder: string, { public: isPublic = false, exclude }: Flags): Promise<void> {
  const app = cli.app();
  cli.progress("Reading the catalog");
  const selection = await selectionOf(app, exclude);
  const { capabilities, leftOut, masked } = selection;
  if (capabilities.length === 0) {
    const cause = "The catalog has no local or reviewed skill, so nothing was written.";
    const remedy = "Import some with `librarian sources add`, and review them with `librarian review`.";
    throw new UserError([`${cause} ${remedy}`, ...omissions(selection)].join("\n"));
  }
  const snapshot = serializeSnapshot(capabilities);
  const code = readFileSync(join(app.installation.root, "dist/edge-worker.js"));
  writeProject(folder, code, { snapshot, isPublic, version: app.version });

  const ids = capabilities.map(({ id }) => id);
  const lines = [
    `Wrote ${plural(ids.length, "capability", "capabilities")} to ${folder}: ${ids.join(", ")}`,
    ...omissions(selection),
    "",
    "Run `npx wrangler deploy` in that folder.",
    isPublic
      ? "It is public: anyone with its address can read all of it, unless you give it an MCP_TOKEN."
      : "It refuses every call until you give it a token: `npx wrangler secret put MCP_TOKEN`.",
  ];
  cli.print({ folder, public: isPublic, bytes: snapshot.length, capabilities: ids, leftOut, masked }, lines.join("\n"));
}

function omissions({ leftOut, masked }: Selection): string[] {
  const byReason = [...Map.groupBy(leftOut, ({ reason }) => reason)];
  return [
    ...byReason.map(([reason, group]) => `Left out, as ${reason}: ${group.map(({ name }) => name).join(", ")}`),
    ...(masked.length > 0 ? [`A secret or a path of this machine was replaced in: ${masked.join(", ")}`] : []),
  ];
}
