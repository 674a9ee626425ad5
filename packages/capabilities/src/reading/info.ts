import { UserError } from "@librarian/base/errors";
import { clip, plural } from "@librarian/base/text";
import { fileTypeOf, isMarkdown, mimeTypeOf, sha256 } from "../catalog/content.ts";
import { skillUri } from "../catalog/id.ts";
import { fileOf, MAX_FILE_BYTES, type ServedCapability, type ServedFile, textOf } from "../catalog/served.ts";
import { rankSubtrees } from "../finding/headings.ts";
import { originOf } from "./load.ts";
import { linkedFiles, type Subtree, subtreesOf } from "./sections.ts";

export interface InfoRequest {
  path?: string;
  /** Ranks the headings of `path`. */
  query?: string;
  /** 5 unless given, and from 1 to 8. */
  headingLimit?: number;
  diagnostic?: boolean;
}

/** What a list says of a capability, as data. */
export function summaryOf(capability: ServedCapability) {
  const { id, namespace, slug, name, description, components, tags, files, review } = capability;
  return {
    id,
    namespace,
    slug,
    name,
    description,
    components,
    tags,
    files: files.length,
    origin: originOf(capability),
    review,
  };
}
export type CapabilitySummary = ReturnType<typeof summaryOf>;

/** One line for each capability, under its origin. */
export function listCapabilities(capabilities: ServedCapability[]): string {
  if (capabilities.length === 0) return "The catalog has no capabilities. Import some with `librarian sources add`.";
  const lines = [...Map.groupBy(capabilities, originOf)].flatMap(([origin, group]) => [
    origin === "local" ? "Local:" : `From ${origin}:`,
    ...group.map(({ id, components, files, review, tags, description }) => {
      const facts = [components.join("+"), plural(files.length, "file")];
      if (review !== "local") facts.push(review);
      if (tags.length > 0) facts.push(`tags: ${clip(tags.join(", "), 80)}`);
      return `- ${id} (${facts.join("; ")})${description && `: ${clip(description, 120)}`}`;
    }),
  ]);
  return [`${plural(capabilities.length, "capability", "capabilities")}.`, ...lines].join("\n");
}

/** A capability's facts and files; with `path`, that file's outline; with `query` too, its best headings. */
export async function capabilityInfo(capability: ServedCapability, request: InfoRequest = {}): Promise<string> {
  const { path, query } = request;
  if (path) return fileInfo(capability, fileOf(capability, path), request);
  if (query) throw new UserError('`query` ranks the headings of one file. Add a path, such as "SKILL.md".');
  return overview(capability);
}

function overview(capability: ServedCapability): string {
  const { id, name, description, namespace, slug, components, tags, review, attestation, provenance, routing } =
    capability;
  const place = provenance ? `, path ${provenance.path || "."}, source ${provenance.sourceId}` : "";
  const skipped = (provenance?.skippedAssets ?? []).map(({ path, reason }) => `${path} (${reason})`);
  const facts: [string, string | undefined][] = [
    ["name", name],
    ["description", description],
    ["namespace/slug", `${namespace}/${slug}`],
    ["components", components.join(", ")],
    ["tags", tags.join(", ")],
    ["origin", originOf(capability) + place],
    ["synced", provenance?.lastSyncedAt],
    ["license", provenance?.license?.spdxId],
    ["kind", provenance?.skillKind && [provenance.skillKind, ...(provenance.skillTraits ?? [])].join(", ")],
    ["review", review === "reviewed" ? `reviewed by ${attestation?.reviewedBy} at ${attestation?.reviewedAt}` : review],
    ["routing", routing && [routing.role, ...routing.taskModes].join(", ")],
    ["folder", capability.folder],
    ["not imported", clip(skipped.join(", "), 1000)],
    ["problems", clip(capability.problems.join(" "), 1000)],
  ];
  return [
    id,
    ...facts.filter(([, value]) => value).map(([label, value]) => `${label}: ${value}`),
    `${plural(capability.files.length, "file")}, each also at skill://${id}/<path>:`,
    ...capability.files.map(({ path, bytes, layer }) => {
      return `- ${path} (${fileTypeOf(path)}, ${bytes} bytes${layer === "overrides" ? ", overrides" : ""})`;
    }),
  ].join("\n");
}

async function fileInfo(capability: ServedCapability, file: ServedFile, request: InfoRequest): Promise<string> {
  const text = textOf(file);
  const lines = text === undefined ? "" : `, ${plural(text.trimEnd().split(/\r\n|\r|\n/).length, "line")}`;
  const head = [
    `${skillUri(capability.id, file.path)} (${fileTypeOf(file.path)}, ${sizeOf(file, text)}${lines})`,
    `layer: ${file.layer}; review: ${capability.review}; sha256: ${sha256(file.read())}`,
  ];
  if (text === undefined) return head.join("\n");
  const subtrees = isMarkdown(file.path) ? subtreesOf(text) : [];
  if (subtrees.length === 0) return [...head, "It has no headings. Load it by path."].join("\n");
  if (!request.query)
    return [...head, `${plural(subtrees.length, "heading")}:`, ...subtrees.map(outlineRow)].join("\n");

  const limit = Math.min(Math.max(Math.floor(request.headingLimit ?? 5), 1), 8);
  const ranked = (await rankSubtrees(text, subtrees, request.query)).slice(0, limit);
  if (ranked.length === 0) {
    const first = subtrees.slice(0, limit).map(outlineRow);
    const notice = `No heading matches the query. The first ${first.length} of ${subtrees.length}:`;
    return [...head, notice, ...first].join("\n");
  }
  const rows = ranked.flatMap(({ subtree, score, matchedTerms }, at) => {
    const linked = linkedFiles(capability, file.path, text.slice(subtree.start, subtree.end));
    const described = linked.slice(0, 20).map((other) => `${other.path} (${sizeOf(other)})`);
    return [
      `${at + 1}. ${subtree.name} (level ${subtree.level}, ${extent(subtree)})`,
      ...(request.diagnostic ? [`   score: ${score.toPrecision(3)}; matchedTerms: ${matchedTerms.join(", ")}`] : []),
      ...(linked.length > 0 ? [`   linkedFiles: ${described.join("; ")}${linked.length > 20 ? "; …" : ""}`] : []),
    ];
  });
  return [...head, `The best ${ranked.length} of ${plural(subtrees.length, "heading")}:`, ...rows].join("\n");
}

function outlineRow(subtree: Subtree): string {
  return `${"#".repeat(subtree.level)} ${subtree.name} (${extent(subtree)})`;
}

function extent({ characters, entrypoint }: Subtree): string {
  return `${characters} characters${entrypoint ? "" : ", wraps the whole file"}`;
}

function sizeOf(file: ServedFile, text = file.bytes > MAX_FILE_BYTES ? undefined : textOf(file)): string {
  const characters = text === undefined ? "not loadable as text" : `${text.length} characters`;
  return `${mimeTypeOf(file.path, text === undefined)}, ${file.bytes} bytes, ${characters}`;
}
