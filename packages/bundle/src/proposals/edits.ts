import { UserError } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import { clip } from "@librarian/base/text";
import { actionOf } from "../changes/history.ts";
import { checkContent, hashOf, isPayload, loadEdit, payloadAt, piecesOf, storePayload } from "../changes/payloads.ts";
import { encodingOf, FileText, printRows } from "../large-json.ts";
import type { Content, Edit } from "../types.ts";
import type { Proposal, ProposalEdit } from "./types.ts";

const VERSIONS = ["before", "after", "applied"] as const;
type Version = (typeof VERSIONS)[number];

/** An edit as it is stored. When one version is a payload, the other becomes one too. The caller holds the lock. */
export function toProposalEdit(root: string, edit: Edit<Content>): ProposalEdit {
  const { path, summary, movedFrom, group, before, after } = edit;
  return {
    path,
    action: actionOf(edit),
    ...(summary && { summary }),
    ...(movedFrom && { movedFrom }),
    ...(group && { group }),
    ...(isPayload(before) || isPayload(after) ? asPayloads(root, [before, after]) : asTexts(before, after)),
    applied: null,
    beforeHash: hashOf(before),
    afterHash: hashOf(after),
    appliedHash: null,
  };
}

/** A stored edit from `before` to the version that was proposed (`after`) or written (`applied`). */
export function toEdit(root: string, edit: ProposalEdit, version: "after" | "applied"): Edit<Content> {
  const { path, movedFrom } = edit;
  return { path, before: contentOf(root, edit, "before"), after: contentOf(root, edit, version), movedFrom };
}

/** A stored edit as it was proposed, with both versions in memory. */
export function loadProposedEdit(root: string, edit: ProposalEdit): Edit {
  return { ...loadEdit(toEdit(root, edit, "after")), summary: edit.summary, group: edit.group };
}

/** The edit of one file. Throws when the proposal does not change that file. */
export function editAt({ edits }: Proposal, path: string): ProposalEdit {
  const edit = edits.find((other) => other.path.normalize() === path.normalize());
  if (!edit) throw notChanged(path);
  return edit;
}

export function notChanged(path: string): UserError {
  return new UserError(`This proposal does not change ${JSON.stringify(clip(path, 200))}. Choose from its \`paths\`.`);
}

export function contentOf(root: string, edit: ProposalEdit, version: Version): Content | null {
  if (!edit.inPayloads) return bytesOf(edit, version);
  const hash = edit[`${version}Hash`];
  return hash === null ? null : payloadAt(root, hash);
}

/** The bytes of one version of an edit that holds its own texts. */
export function bytesOf(edit: ProposalEdit, version: Version): Uint8Array | null {
  const text = edit[version];
  return text === null ? null : Buffer.from(text, edit.encoding);
}

/** An edit without a group adds nothing for it, so version 1 digests still hold. */
export function digestOf(edits: ProposalEdit[]): string {
  const rows = edits.map(({ path, beforeHash, afterHash, group }) => [path, beforeHash, afterHash, group || []].flat());
  return sha256(JSON.stringify(rows));
}

/** A proposal as JSON in parts, with the texts of its payloads filled in. It holds one file in memory at a time. */
export function printWithTexts(root: string, { edits, indexes, ...head }: Proposal): Generator<string> {
  const rows = (list: ProposalEdit[]): Iterable<object> => list.values().map((edit) => withTexts(root, edit));
  return printRows(head, { edits: rows(edits), ...(indexes && { indexes: rows(indexes) }) });
}

/** An edit whose payload is damaged has no texts, and says why. The rest of its proposal can still be read. */
function withTexts(root: string, { inPayloads, ...edit }: ProposalEdit): object {
  if (!inPayloads) return edit;
  try {
    const versions = VERSIONS.map((version) => contentOf(root, { ...edit, inPayloads }, version));
    for (const version of versions) checkContent(version);
    const files = versions.map((version) => (isPayload(version) ? piecesOf(version.file) : null));
    const encoding = encodingOf(...files.filter((pieces) => pieces !== null));
    const [before, after, applied] = files.map((pieces) => pieces && new FileText(pieces, encoding));
    return { ...edit, encoding, before, after, applied };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...edit, summary: error.message };
  }
}

function asPayloads(root: string, versions: (Content | null)[]): Pick<ProposalEdit, "inPayloads" | "before" | "after"> {
  for (const version of versions) if (version) storePayload(root, version);
  return { inPayloads: true, before: null, after: null };
}

function asTexts(
  before: Uint8Array | null,
  after: Uint8Array | null,
): Pick<ProposalEdit, "encoding" | "before" | "after"> {
  const encoding = encodingOf(before ? [before] : [], after ? [after] : []);
  const print = (bytes: Uint8Array | null): string | null => bytes && Buffer.from(bytes).toString(encoding);
  return { ...(encoding && { encoding }), before: print(before), after: print(after) };
}
