import { Pencil } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import type { FileTexts, ReviewFile, ReviewPage } from "../../../src/dreams/review-types.ts";
import { FileDiff, FileFrame } from "../diff/file-diff.tsx";
import { isPicture, Thumbnail } from "../diff/thumbnail.tsx";
import { fileSize } from "../kit/format.ts";
import { Badge, Button, Loaded, useApi, useSession, withQuery } from "../kit/index.ts";
import { hasTypedText, TextEditor } from "./text-editor.tsx";

/** Past this size, both versions together, a browser cannot show a file without freezing. */
const MAX_SHOWN_BYTES = 16 * 2 ** 20;

/** One file of a proposal: its diff, or for an attachment its sizes and thumbnails. A large text loads on request. */
export function ProposedFile({ proposal, file }: { proposal: ReviewPage; file: ReviewFile }) {
  const { path, summary, beforeSize, afterSize, beforeHash, afterHash } = file;
  const canEdit = useSession().signedIn && proposal.status === "pending" && file.isConcept && afterSize !== null;
  const [editing, setEditing] = useState(hasTypedText(proposal, path));
  const [wanted, setWanted] = useState(editing);
  const container = useRef<HTMLDivElement>(null);
  // The hashes are in the address so that a new version is never shown with the old one's text.
  const urlOf = (version?: string): string =>
    withQuery(`/api/dreams/${proposal.id}/file`, { path, version, hashes: `${beforeHash}-${afterHash}` });
  const query = useApi<{ texts?: FileTexts }>(wanted && !file.texts ? urlOf() : undefined, { follows: "dreams" });
  const texts = file.texts ?? query.data?.texts;
  const stopEditing = (): void => {
    setEditing(false);
    container.current?.querySelector<HTMLElement>("[aria-pressed]")?.focus();
  };
  const frame = {
    path,
    summary,
    isNew: beforeSize === null,
    isDeleted: afterSize === null,
    linked: file.isConcept && (proposal.status === "applied" ? afterSize : beforeSize) !== null,
    badges: file.stale && <Badge tone="warn">Changed since</Badge>,
    actions: canEdit && !file.blocked && texts && (
      <Button
        small
        tone="quiet"
        icon={Pencil}
        label={`Edit ${path}`}
        pressed={editing}
        onClick={() => setEditing(!editing)}
      />
    ),
  };

  const withoutDiff = () => {
    const sizes = [beforeSize, afterSize].flatMap((size) => (size === null ? [] : fileSize(size))).join(" → ");
    const fits = (beforeSize ?? 0) + (afterSize ?? 0) <= MAX_SHOWN_BYTES;
    if (wanted && !query.data) return <Loaded query={query}>{() => null}</Loaded>;
    if (isPicture(path) && fits) {
      return (
        <div class="thumbnails">
          {beforeSize !== null && (
            <Thumbnail url={urlOf("before")} name={path} caption={`Before · ${fileSize(beforeSize)}`} />
          )}
          {afterSize !== null && (
            <Thumbnail
              url={urlOf("after")}
              name={path}
              caption={`${beforeSize === null ? "" : "After · "}${fileSize(afterSize)}`}
            />
          )}
        </div>
      );
    }
    const isBinary = file.isBinary || wanted;
    return (
      <div class="row diff-note">
        <span class="grow">
          {sizes}. {isBinary ? "It is not text, so there is no diff." : !fits && "It is too large to show."}
        </span>
        {fits && !isBinary && (
          <Button small onClick={() => setWanted(true)}>
            Show the diff
          </Button>
        )}
      </div>
    );
  };
  const editor = editing && canEdit && typeof texts?.after === "string" && (
    <TextEditor proposal={proposal} file={file} proposed={texts.after} onClose={stopEditing} />
  );
  return (
    <div ref={container}>
      {texts ? <FileDiff {...frame} {...texts} instead={editor} /> : <FileFrame {...frame}>{withoutDiff()}</FileFrame>}
    </div>
  );
}
