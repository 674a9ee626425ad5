import { existsSync } from "node:fs";
import { join } from "node:path";
import { withEol } from "@librarian/base/encoding";
import { UserError } from "@librarian/base/errors";
import { planEdit, readText } from "@librarian/clients/edit";
import SKILL from "../../plugin/skills/librarian/SKILL.md" with { type: "text" };
import type { Component } from "../types.ts";
import type { Ownership } from "./registration.ts";

export function skillFile({ folder }: { folder: string }): string {
  return join(folder, "skills/librarian/SKILL.md");
}

/** The routing skill in a client's folder. A skill of that name that the user wrote stays, and serves instead. */
export function clientSkillComponents(name: string, folder: string, ownership: Ownership): Component[] {
  const file = skillFile({ folder });
  const isTheirs = existsSync(file) && !(file in ownership.record.files) && !ownership.force && !isCurrent(file);
  return isTheirs ? [] : [skillComponent(name, file, true, ownership)];
}

function isCurrent(file: string): boolean {
  try {
    return withEol(readText(file) ?? "") === SKILL;
  } catch {
    // What cannot be read is left to its owner.
    return false;
  }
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
      const edit = isCurrent(file) ? undefined : planEdit(file, () => SKILL);
      if (!edit) return { edits: [], status: "ok", detail: file };
      const detail = `${file} ${text === undefined ? "does not exist" : "is not this version's"}`;
      return { edits: [edit], status: "fail", detail, claim: {} };
    },
  };
}
