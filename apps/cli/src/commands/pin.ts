import { userInfo } from "node:os";
import { UserError } from "@librarian/base/errors";
import { teamPerson } from "@librarian/bundle/team";
import { listPins, type PinnedNote, pinAsPerson } from "@librarian/memory";
import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { notesAt } from "../team.ts";

const HEADINGS = {
  waiting: "Waiting for you. Accept one with `librarian pin <path>`, or add --remove",
  person: "Pinned",
  agent: "Pinned by an agent, in its own project",
  withheld: "Pinned, but in no brief",
};

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("pin [path]")
    .description("put a note in every brief of its project, or accept a waiting pin; with no path, list the pins")
    .option("--remove", "unpin it")
    .action(async (given: string | undefined, { remove }) => {
      const app = cli.appOnExistingBundle();
      const notes = await notesAt(app, app.cwd);
      if (given === undefined) {
        if (remove) throw new UserError("Give the path of the note to unpin. `librarian pin` lists them.");
        const pins = await listPins(notes);
        return cli.print({ pins }, printPins(pins));
      }
      const { kb, path } = notes.locate(given);
      const note = kb.read(path);
      const actor = kb.team ? await teamPerson(kb) : `human:${userInfo().username}`;
      const reply = await pinAsPerson(kb, { path, pinned: !remove, actor, hash: note?.hash });
      const covered =
        note && !remove ? `\nThe pin covers this text:\n${indented(note.body.trim() || note.description)}` : "";
      cli.print(reply, reply.text + covered);
      await notes.personal.saveOverview();
    });
}

function printPins(pins: PinnedNote[]): string {
  const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const lines = pins
      .filter(({ pin, withheld }) => (withheld ? "withheld" : pin) === kind)
      .map(({ path, project, title, text, withheld }) => {
        if (withheld) return `  ${path}: ${withheld}`;
        const head = `  ${path} (${project ?? "every project"}): ${title}`;
        return kind === "waiting" ? `${head}\n${indented(text)}` : head;
      });
    return lines.length > 0 ? `${heading}:\n${lines.join("\n")}` : [];
  });
  return sections.join("\n\n") || "No note is pinned. Pin one with `librarian pin <path>`.";
}

function indented(text: string): string {
  return text.replace(/^/gm, "    > ");
}
