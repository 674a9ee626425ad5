import { UserError } from "@librarian/base/errors";
import { isInbox, locateConcept } from "@librarian/bundle";
import * as z from "zod";
import { type Call, privateTool } from "./private-tool.ts";
import { checkDelete, checkEdit, checkMove } from "./write-rules.ts";

const WRITES = { readOnlyHint: false, openWorldHint: false };
const log_summary = z.string().min(1);
const frontmatter = z.record(z.string(), z.unknown());

/** Records a write in the trace, and tells the worker of any link that it has just broken. */
async function reportWrite({ draft, step }: Call, verb: string, paths: string[], summary: string): Promise<string> {
  step.paths = paths;
  step.summary = summary;
  const [path] = paths;
  const { brokenLinks } = await draft.lint();
  const related = brokenLinks.filter(({ from, target }) => from === path || target === path);
  const warnings = related.slice(0, 10).map(({ from, target }) => `Broken link in ${from}: ${target}`);
  return [`${verb} ${path}.`, ...warnings].join("\n");
}

const writeConcept = privateTool({
  name: "write_concept",
  description: "Create a concept, or rewrite one that you have read. log_summary is one line on what changed.",
  input: { path: z.string(), frontmatter, body: z.string(), log_summary },
  annotations: WRITES,
  run({ path, frontmatter, body, log_summary }, call) {
    checkEdit(call, path, { frontmatter, body });
    const written = call.draft.write(path, frontmatter, body, log_summary);
    return reportWrite(call, "Wrote", [written], log_summary);
  },
});

const patchConcept = privateTool({
  name: "patch_concept",
  description:
    "Change part of a concept. A null in frontmatter removes the key; old must occur once; a section includes its subsections.",
  input: {
    path: z.string(),
    log_summary,
    frontmatter: frontmatter.optional(),
    replace_text: z.object({ old: z.string(), new: z.string() }).optional(),
    replace_section: z.object({ heading: z.string(), content: z.string() }).optional(),
    append: z.string().optional(),
    replace_body: z.string().optional(),
  },
  annotations: WRITES,
  run({ path, log_summary, frontmatter, replace_text, replace_section, append, replace_body }, call) {
    const patch = { frontmatter, body: replace_body, section: replace_section, text: replace_text, append };
    const parts = Object.values(patch).filter((part) => part !== undefined).length;
    if (parts === 0) {
      throw new UserError("Give frontmatter, replace_text, replace_section, append or replace_body.");
    }
    // Some models fill every optional argument with an empty value.
    if (replace_body === "" && parts > 1) throw new UserError("replace_body is empty. Leave it out to keep the body.");
    checkEdit(call, path, patch);
    const patched = call.draft.patch(path, patch, log_summary);
    return reportWrite(call, "Patched", [patched], log_summary);
  },
});

const deleteConcept = privateTool({
  name: "delete_concept",
  description: "Delete a concept that you have read.",
  input: { path: z.string(), merged_into: z.array(z.string()).optional(), log_summary },
  annotations: WRITES,
  async run({ path, merged_into = [], log_summary }, call) {
    const located = locateConcept(call.draft.kb.root, path);
    if (isInbox(located) && call.rules.removeNote) {
      await call.rules.removeNote(located);
      call.step.paths = [located];
      return `${located} is filed, and leaves the inbox when you finish.`;
    }
    checkDelete(call, path);
    const heirs = merged_into.filter(Boolean);
    const unknown = heirs.find((heir) => !call.draft.peek(heir));
    if (unknown) throw new UserError(`merged_into names ${unknown}, which does not exist. Write it first.`);
    const deleted = call.draft.delete(path, log_summary);
    call.draft.keepTogether([deleted, ...heirs]);
    return reportWrite(call, "Deleted", [deleted], log_summary);
  },
});

const moveConcept = privateTool({
  name: "move_concept",
  description: "Move a concept. Links follow.",
  input: { path: z.string(), new_path: z.string(), log_summary },
  annotations: WRITES,
  async run({ path, new_path, log_summary }, call) {
    checkMove(call, path, new_path);
    const changed = await call.draft.move(path, new_path, log_summary);
    return reportWrite(call, `Moved ${path} to`, changed, log_summary);
  },
});

export const WRITE_TOOLS = [writeConcept, patchConcept, deleteConcept, moveConcept];
