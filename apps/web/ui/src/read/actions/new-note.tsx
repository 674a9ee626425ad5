import { Plus } from "lucide-preact";
import type { ConceptPage as Concept } from "../../../../src/routes/api-types.ts";
import { ApiError, get } from "../../kit/api.ts";
import { showsRepo } from "../../kit/collection.ts";
import { Confirm, navigate, pathHref, useSession, withQuery } from "../../kit/index.ts";
import { newEdit, useUnsavedEdits } from "../editor/unsaved-edits.ts";
import { SuggestingField } from "./suggesting-field.tsx";

const MAX_NAME_CHARS = 60;

/** Asks for a new note's title and place, and opens it in the editor. Nothing is written until it is saved there. */
export function NewNote({ folder = "/", title = "", primary }: { folder?: string; title?: string; primary?: boolean }) {
  const edits = useUnsavedEdits();
  const { signedIn, repository } = useSession();
  if (!signedIn) return null;
  const top = (showsRepo && repository?.folder) || "";
  const start = async (form: FormData): Promise<void> => {
    const field = (name: string): string => String(form.get(name) ?? "").trim();
    if (!field("title")) throw new Error("Give the note a title.");
    const folders = field("folder")
      .split(/\s*[/\\]\s*/)
      .filter(Boolean);
    const path = ["", ...folders, `${fileNameOf(field("title"))}.md`].join("/");
    const taken = await conceptAt(path);
    if (taken) throw new Error(`${taken.path} exists. Choose another title or folder.`);
    if (edits.get(path)) throw new Error(`You have an unsaved edit of ${path}. Resume it from the overview.`);
    edits.set(path, newEdit({ type: field("type") || "Note", title: field("title"), project: field("project") }));
    navigate(pathHref(path, "edit"));
  };
  return (
    <Confirm
      title="New note"
      confirm="Write it"
      button={{ icon: Plus, children: "New note", tone: primary ? "primary" : undefined }}
      onConfirm={start}
    >
      <label class="field">
        Title
        <input name="title" required maxLength={500} autocomplete="off" defaultValue={title} />
      </label>
      <SuggestingField label="Folder" name="folder" among="folders" initial={folder.startsWith(top) ? folder : top} />
      <SuggestingField label="Type" name="type" among="types" initial="Note" />
      {!showsRepo && (
        <SuggestingField label="Project" name="project" among="projects" placeholder="None: it holds everywhere" />
      )}
    </Confirm>
  );
}

/** "Zürich: the office" is `zürich-the-office`. */
function fileNameOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["note"];
  const name = [...words.join("-")].slice(0, MAX_NAME_CHARS).join("").replace(/-$/, "");
  // Librarian keeps index.md and log.md itself.
  return /^(?:index|log)$/.test(name) ? `${name}-note` : name;
}

/** Throws, with the service's reason, for a path that no concept can have. */
function conceptAt(path: string): Promise<Concept | undefined> {
  return get<Concept>(withQuery("/api/concept", { path })).catch((error) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
}
