import { lstatSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { planEdit } from "@librarian/clients/edit";
import { findProgram, homeOf } from "@librarian/harness/locate";
import type { Component, Installation } from "../types.ts";

const HEADING = "#!/bin/sh\n# Made by `librarian setup`.\n";

function commandFile({ host }: Installation): string {
  return join(homeOf(host), ".local/bin/librarian");
}

/** Whether there is no `librarian` command yet, as after a clone. An install by a package manager has one. */
export function lacksCommand(installation: Installation): boolean {
  return (
    !findProgram("librarian", installation.host) && !lstatSync(commandFile(installation), { throwIfNoEntry: false })
  );
}

/** The `librarian` command in `~/.local/bin`, which runs this copy's launcher. */
export function commandComponent(installation: Installation): Component {
  const file = commandFile(installation);
  const script = `${HEADING}exec '${installation.launcher.replaceAll("'", "'\\''")}' "$@"\n`;
  const isOurs = (text: string | undefined) => text === undefined || text.startsWith(HEADING);
  return {
    name: "Command",
    file,

    plan() {
      const edit = planEdit(file, (text) => (isOurs(text) ? script : text));
      if (!edit) return { edits: [], status: "ok", detail: file };
      const onPath = installation.shell.PATH?.split(delimiter).includes(dirname(file));
      const advice = onPath ? undefined : `Add ${dirname(file)} to your PATH to run \`librarian\` from anywhere.`;
      const detail = `${file} does not run this copy of Librarian`;
      return { edits: [{ ...edit, mode: 0o755 }], status: "warn", detail, advice, claim: {} };
    },

    removal() {
      const edit = planEdit(file, (text) => (isOurs(text) ? undefined : text));
      return edit ? [edit] : [];
    },
  };
}
