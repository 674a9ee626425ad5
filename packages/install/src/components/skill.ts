import { join } from "node:path";
import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { type Profile, planEdit, readText } from "@librarian/clients/edit";
import guide from "../routing-skill.md" with { type: "text" };
import type { Component } from "../types.ts";
import type { Ownership } from "./registration.ts";

/** Hermes shows its model about 60 characters of this, so the first sentence names all four toolsets. */
const DESCRIPTION =
  "Recall and save knowledge; MCP tool guides, books, skills. Use before starting a task, after learning something " +
  "worth keeping, before calling an unfamiliar MCP tool, or to quote a PDF.";

const SKILL = `---\nname: librarian\ndescription: ${DESCRIPTION}\n---\n\n${guide}`;

export function skillFile(profile: Profile): string {
  return join(profile.folder, "skills/librarian/SKILL.md");
}

/** The routing skill, which an ordinary profile must have and an isolated one must not. */
export function skillComponent(name: string, file: string, wanted: boolean, { record, force }: Ownership): Component {
  const isOurs = (text: string) => text.includes("memory_query") || file in record.files;
  const removal = () => {
    const edit = planEdit(file, (text) => (text !== undefined && isOurs(text) ? undefined : text));
    return edit ? [edit] : [];
  };
  return {
    name,
    file,
    removal,
    plan() {
      if (!wanted) {
        const edits = removal();
        if (edits.length === 0) return { edits, status: "ok", detail: "is absent, since the profile is isolated" };
        return { edits, status: "fail", detail: `${file} does not belong in an isolated profile` };
      }
      const text = readText(file);
      if (text && !isOurs(text) && !force) {
        throw new UserError('another skill is named "librarian" (`librarian integrate --force` replaces it)');
      }
      const edit = withEol(text ?? "") === SKILL ? undefined : planEdit(file, () => SKILL);
      if (!edit) return { edits: [], status: "ok", detail: file };
      const detail = `${file} ${text === undefined ? "does not exist" : "is not this version's"}`;
      return { edits: [edit], status: "fail", detail, claim: {} };
    },
  };
}
