import { plural } from "@librarian/base/text";
import type { Clash, MergePart } from "@librarian/bundle";
import { diffWordsWithSpace } from "diff";
import { Check, GitMerge } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Badge, Box, Button, Notice } from "../../kit/index.ts";

interface ClashesProps {
  parts: MergePart[];
  /** By the index of a clash among the parts, the text that takes its place. */
  settled: Record<number, string>;
  onSettle: (settled: Record<number, string>) => void;
  onMerged: (text: string) => void;
  onBack: () => void;
}

/** The places where two edits clash, each to be settled by itself. */
export function Clashes({ parts, settled, onSettle, onMerged, onBack }: ClashesProps) {
  const ref = useRef<HTMLElement>(null);
  useEffect(() => ref.current?.focus(), []);
  const clashes = parts.flatMap((part, at) => (typeof part === "string" ? [] : [{ clash: part, at }]));
  const open = clashes.filter(({ at }) => settled[at] === undefined).length;
  const texts = parts.map((part, at) => (typeof part === "string" ? part : (settled[at] ?? "")));
  const finish = (): void => onMerged(texts.map((text, at) => (at < texts.length - 1 ? asLines(text) : text)).join(""));
  const headingAbove = (at: number): string | undefined =>
    texts
      .slice(0, at)
      .join("")
      .match(/(?<=^#{1,6} ).+/gm)
      ?.at(-1);
  return (
    <section ref={ref} class="stack" aria-label="Clashes" tabIndex={-1}>
      <Notice tone="warn" icon={GitMerge}>
        <strong>Your edit clashes with another in {plural(clashes.length, "place")},</strong> so nothing is saved yet.
        The rest of both is merged.
      </Notice>
      {clashes.map(({ clash, at }, index) => (
        <ClashBox
          key={at}
          title={`Clash ${index + 1} of ${clashes.length}`}
          clash={clash}
          heading={headingAbove(at)}
          result={settled[at]}
          onChange={(text) => onSettle({ ...settled, [at]: text })}
        />
      ))}
      <div class="row editor-actions">
        <span class="muted grow" role="status">
          {open > 0 ? `${open} left to settle` : "All settled"}
        </span>
        <Button onClick={onBack}>Back to my text</Button>
        <Button tone="primary" disabled={open > 0} onClick={finish}>
          Continue
        </Button>
      </div>
    </section>
  );
}

function ClashBox(props: {
  title: string;
  clash: Clash;
  heading?: string;
  result?: string;
  onChange: (text: string) => void;
}) {
  const { title, heading, result, onChange } = props;
  const { ours, theirs } = props.clash;
  const words = useMemo(() => diffWordsWithSpace(ours, theirs, { timeout: 100 }), [ours, theirs]);
  const version = (name: string, text: string, otherSide: "added" | "removed") => (
    <div>
      <h3>{name}</h3>
      <pre class="verbatim">
        {words
          ?.filter((word) => !word[otherSide])
          .map(({ value, added, removed }, at) => (added || removed ? <mark key={at}>{value}</mark> : value)) ?? text}
        {!text && <em class="muted">These lines are deleted.</em>}
      </pre>
    </div>
  );
  const choices = { "Keep mine": ours, "Keep theirs": theirs, "Keep both": asLines(ours) + theirs };
  const done = (
    <Badge tone="good" icon={Check}>
      Settled
    </Badge>
  );
  return (
    <Box title={title} actions={result !== undefined && done}>
      <fieldset class="stack clash" aria-label={title}>
        {heading && <p class="fine truncate">Under “{heading}”</p>}
        <div class="versions">
          {version("Mine", ours, "added")}
          {version("Theirs", theirs, "removed")}
        </div>
        <div class="row">
          {Object.entries(choices)
            .slice(0, ours && theirs ? 3 : 2)
            .map(([label, text]) => (
              <Button key={label} small pressed={result === text} onClick={() => onChange(text)}>
                {label}
              </Button>
            ))}
        </div>
        {result !== undefined && (
          <label class="field">
            Result
            <textarea
              class="mono"
              spellcheck={false}
              value={result}
              onInput={(event) => onChange(event.currentTarget.value)}
            />
          </label>
        )}
      </fieldset>
    </Box>
  );
}

/** A text that ends its last line, so that the next line does not run into it. */
function asLines(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}
