import { UserError } from "@librarian/base/errors";
import { sameBytes } from "@librarian/base/files";
import { diffOf, type Edit, invert } from "@librarian/bundle";
import type { Plan } from "../confirmation.ts";
import { clipBytes, fitItems, paragraphs } from "../help/budget.ts";
import { withoutSecrets } from "../secrets.ts";
import type { ServerStore } from "../server-store.ts";
import type { Server } from "../types.ts";
import { checkManifestSize, contentsOf, type Manifest, toManifest, toolsNamedIn } from "./manifest.ts";
import { playbookContent } from "./markdown.ts";
import { fromToml } from "./toml.ts";

export interface ManifestRequest {
  server: string;
  manifest_toml?: string;
  manifest?: unknown;
  overwrite?: boolean;
}

/** The plan that writes a manifest, or a message if the playbook already says the same. */
export async function planWrite(
  store: ServerStore,
  request: ManifestRequest,
): Promise<(Plan & { warnings: string[] }) | string> {
  const server = await store.serverOrNew(request.server);
  const { name, playbook, list } = server;
  const { clean: manifest, notice } = withoutSecrets(manifestIn(request));
  if (playbook && !request.overwrite) {
    throw new UserError(
      `${name} already has a manifest. Read it with librarian_help(topic="manifest"), add to it, and pass overwrite=true on both calls.`,
      "conflict",
    );
  }
  if (playbook && Bun.deepEquals(playbook.manifest, manifest))
    return `The manifest of ${name} already says this. Nothing to write.`;
  const edit = store.edit(playbookContent(name, manifest), store.pathFor(server, "playbook.md"), playbook);
  const unknown = list ? toolsNamedIn(manifest).filter((tool) => !list.tools.some((known) => known.name === tool)) : [];
  const warnings = [
    unknown.length > 0 ? clipBytes(`⚠ The server lists no such tools: ${unknown.join(", ")}`, 500) : "",
    notice,
  ].filter(Boolean);
  const head = [
    `${playbook ? "REPLACE" : "Create"} the manifest of ${name}: ${contentsOf(manifest)}.`,
    playbook && `It now holds: ${contentsOf(playbook.manifest) || "nothing"}.`,
    ...warnings,
  ];
  return {
    warnings,
    preview: paragraphs(head.filter(Boolean).join("\n"), shortDiff(edit)),
    commit: () => store.save(`Write the playbook of ${name}`, [edit], `Wrote ${edit.path}. ${notice}`.trim()),
  };
}

/** The plan that takes back the last change to a playbook. Doing it twice puts that change back. */
export function planRestore(store: ServerStore, server: Server): Plan {
  const { path, now, last, isCurrent } = lastChange(store, server);
  if (!isCurrent && now) {
    throw new UserError(
      `${path} was edited outside Librarian since its last change, and a restore would lose that edit. See it with librarian_manifest_diff, then edit the file or write a new manifest.`,
      "conflict",
    );
  }
  // A manifest that was deleted by hand comes back as its last change left it.
  const [edit] = isCurrent ? invert([last]) : [{ path, before: now, after: last.after }];
  if (!edit?.after)
    throw new UserError(`The manifest of ${server.name} has no earlier version to restore.`, "not-found");
  const reply = `Restored ${path}.${now ? " A second restore undoes this one." : ""}`;
  return {
    preview: paragraphs(`Restore the previous manifest of ${server.name}:`, shortDiff(edit)),
    commit: () => store.save(`Restore the playbook of ${server.name}`, [edit], reply),
  };
}

/** How a playbook differs from its previous version. */
export function manifestDiff(store: ServerStore, server: Server): string {
  const { path, now, last, isCurrent } = lastChange(store, server);
  const change = `"${last.summary}" (${last.at}, change ${last.id})`;
  if (!isCurrent)
    return paragraphs(`Edited outside Librarian since ${change}:`, diffOf({ path, before: last.after, after: now }));
  if (!last.before) return `The manifest of ${server.name} has no earlier version: it was created by ${change}.`;
  return paragraphs(`From the previous version (-) to the current one (+), by ${change}:`, diffOf(last));
}

function lastChange(store: ServerStore, server: Server) {
  const path = server.playbook?.path ?? store.pathFor(server, "playbook.md");
  const [header] = store.kb.history({ path, limit: 1 });
  const edit = header && store.kb.change(header.id).edits.find((one) => one.path === path);
  if (!header || !edit) {
    const cause = server.playbook ? `History holds no earlier version of ${path}.` : `${server.name} has no manifest.`;
    throw new UserError(`${cause} librarian_manifest_write writes one.`, "not-found");
  }
  const now = store.kb.readFile(path);
  const isCurrent = sameBytes(now, edit.after);
  return { path, now, last: { ...edit, ...header }, isCurrent };
}

function manifestIn({ manifest_toml, manifest }: ManifestRequest): Manifest {
  // Some models fill in every field, the unused one with {}.
  if (manifest_toml ? Object.keys(manifest ?? {}).length > 0 : !manifest)
    throw new UserError("Give exactly one of manifest_toml and manifest.");
  if (manifest_toml) return fromToml(manifest_toml);
  checkManifestSize(JSON.stringify(manifest));
  return toManifest(manifest);
}

function shortDiff(edit: Edit): string {
  const lines = diffOf(edit).trimEnd().split("\n");
  return fitItems(
    lines.map((line) => clipBytes(line, 2_000)),
    8_000,
    (left) => `(${left} more lines are not shown)`,
  );
}
