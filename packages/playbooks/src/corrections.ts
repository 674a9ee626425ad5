import { posix } from "node:path";
import { UserError } from "@librarian/base/errors";
import type { Edit } from "@librarian/bundle";
import { withFields } from "./concept-file.ts";
import { planWrite } from "./manifest/plans.ts";
import { toToml } from "./manifest/toml.ts";
import { slug } from "./names.ts";
import { checkNote, freePath } from "./notes/filing.ts";
import { noteContent, noteTitle } from "./notes/note-file.ts";
import { withoutSecrets } from "./secrets.ts";
import type { ServerStore } from "./server-store.ts";
import type { Note, Server, Stored } from "./types.ts";

/** A note as a person saw it. */
interface ShownNote {
  server: string;
  path: string;
  was: string;
}

/**
 * A person's edits of manifests and notes. They need no confirm token. Each is refused unless the text is still `was`,
 * which the person saw, and each returns the warnings to show.
 */
export class Corrections {
  constructor(private readonly store: ServerStore) {}

  /** `was` is the manifest as TOML, or "" when there was none. */
  async saveManifest({ server, toml, was }: { server: string; toml: string; was: string }): Promise<string[]> {
    const { playbook } = await this.store.serverOrNew(server);
    if ((playbook ? toToml(playbook.manifest) : "") !== was) throw changedMeanwhile("manifest");
    if (!toml.trim()) throw new UserError("The manifest is empty. To remove it, delete its playbook.md.");
    const plan = await planWrite(this.store, { server, manifest_toml: toml, overwrite: true });
    if (typeof plan === "string") return [];
    const [, ...warnings] = (await plan.commit()).split("\n");
    return [...plan.warnings, ...warnings];
  }

  /** Gives a note a new claim, which is then observed and current. */
  async correctNote({ claim, ...shown }: ShownNote & { claim: string }): Promise<string[]> {
    const { server, note } = await this.#find(shown);
    const { clean, notice } = withoutSecrets(checkNote({ ...note, claim }).claim);
    const corrected: Note = { ...note, claim: clean, basis: "observed", stale: undefined };
    const content = {
      ...noteContent(server.name, corrected),
      fields: { basis: "observed", possibly_stale: undefined },
    };
    const edit = this.store.edit(content, note.path, note);
    const summary = `Correct a note on ${server.name}`;
    if (!posix.basename(note.path).startsWith(`${slug(note.claim)}-`)) return this.#commit(summary, [edit], notice);
    // An earlier version put the claim in the title and the file's name too.
    const after = withFields(edit.after as Uint8Array, { title: noteTitle(server.name, corrected) });
    const moved = { path: freePath(this.store, server, corrected), before: null, after };
    return this.#commit(summary, [{ ...edit, after: null }, moved], notice);
  }

  async removeNote(shown: ShownNote): Promise<string[]> {
    const { server, note } = await this.#find(shown);
    return this.#commit(`Remove a note on ${server.name}`, [{ path: note.path, before: note.bytes, after: null }]);
  }

  async #find({ server: name, path, was }: ShownNote): Promise<{ server: Server; note: Stored<Note> }> {
    const server = await this.store.server(name);
    const note = server?.notes.find((other) => other.path === path);
    if (!server || !note) throw new UserError("That note has been moved or removed.", "not-found");
    if (note.claim !== was) throw changedMeanwhile("note");
    return { server, note };
  }

  async #commit(summary: string, edits: Edit[], notice = ""): Promise<string[]> {
    const { warnings } = await this.store.kb.commit({ actor: this.store.actor, summary, edits });
    return [notice, ...warnings].filter(Boolean);
  }
}

function changedMeanwhile(what: string): UserError {
  const remedy = "Copy your text, cancel, and start from the new version.";
  return new UserError(`The ${what} has changed since you opened it, so nothing was written. ${remedy}`, "conflict");
}
