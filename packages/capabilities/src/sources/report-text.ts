import { clip, plural } from "@librarian/base/text";
import type { SourceHealth } from "./health.ts";
import type { Link, SourceReport, SyncItem, SyncReport } from "./report.ts";

/** A sync report for a terminal. What is unchanged is only counted. */
export function describeSync({ sources, orphans, apply }: SyncReport): string {
  if (sources.length === 0 && orphans.length === 0) return NO_SOURCES;
  const items = sources.flatMap((source) => source.items);
  const applied = items.filter((item) => item.applied).length;
  const waiting = items.filter(({ status, applied }) => !applied && ["new", "update", "edited"].includes(status));
  const lines = sources.flatMap(sourceLines);
  if (orphans.length > 0) lines.push(`From sources that are no longer declared, and kept: ${orphans.join(", ")}`, "");
  lines.push(apply ? `Applied ${plural(applied, "change")}.` : "This is a report: the catalog was not changed.");
  if (waiting.length > 0) {
    const all = apply ? "" : "`--apply` takes what the update policies allow; ";
    lines.push(`${waiting.length} waiting. ${all}\`--apply <source or capability>\` accepts what you name.`);
  }
  return lines.join("\n");
}

function sourceLines({ id, address, update, revision, errors, warnings, links = [], items }: SourceReport): string[] {
  const facts = [address, revision && `at ${shortRevision(revision)}`, update && `update: ${update}`].filter(Boolean);
  const quiet = items.filter(({ status, overrides }) => status === "unchanged" && !overrides);
  return [
    facts.length > 0 ? `${id} (${facts.join(", ")})` : id,
    ...errors.map((error) => row("error", error)),
    ...warnings.map((warning) => row("warning", warning)),
    ...links.filter(({ status }) => status !== "allowed").map((link) => row("link", linkLine(link))),
    ...items.filter((item) => !quiet.includes(item)).flatMap(itemLines),
    ...(quiet.length > 0 ? [row("unchanged", plural(quiet.length, "capability", "capabilities"))] : []),
    "",
  ];
}

function linkLine({ repository, status, owner }: Link): string {
  if (status === "owned") return `${repository} is left to the source ${owner}`;
  return `${repository} is ${status === "unlisted" ? "allowed, but the page does not link it" : "not in allowedRepositories"}`;
}

function itemLines({ id, status, applied, path, detail, changes, overrides = [], skipped = [] }: SyncItem): string[] {
  const done = { new: "imported", edited: "restored" }[status as string] ?? "updated";
  const notes = [
    detail,
    ...Object.entries(changes ?? {}).map(
      ([kind, paths]) => paths.length > 0 && `${kind}: ${clip(paths.join(", "), 400)}`,
    ),
    ...overrides.map(({ path, state }) => `overrides/${path} hides the source's copy (${state})`),
    skipped.length > 0 &&
      `not imported: ${clip(skipped.map(({ path, reason }) => `${path} (${reason})`).join(", "), 400)}`,
  ];
  const title = status === "collision" && path ? `${id} (${path})` : id;
  return [row(applied ? done : status, title), ...notes.flatMap((note) => (note ? row("", `  ${note}`) : []))];
}

/** The declared sources and their health, for a terminal. */
export function describeHealth(sources: SourceHealth[]): string {
  if (sources.length === 0) return NO_SOURCES;
  const lines = sources.flatMap((source) => {
    const { id, address, update, status, capabilities, lastCheckedAt, lastSyncedAt, errors, pending } = source;
    const count = plural(capabilities, "capability", "capabilities");
    return [
      address ? `${id} (${address}, update: ${update})` : id,
      row(status, `${count}; checked ${lastCheckedAt ?? "never"}; synced ${lastSyncedAt ?? "never"}`),
      ...errors.map((error) => row("", error)),
      ...(pending.length > 0
        ? [row("", clip(pending.map((item) => `${item.id} (${item.status})`).join(", "), 400))]
        : []),
    ];
  });
  return lines.join("\n");
}

const NO_SOURCES = "No source is declared. Add one with `librarian sources add <owner/name, Git URL or folder>`.";
const shortRevision = (revision: string) => revision.replace(/^sha256:/, "").slice(0, 7);
const row = (label: string, text: string) => `  ${label.padEnd(10)} ${text.replaceAll("\n", " ")}`;
