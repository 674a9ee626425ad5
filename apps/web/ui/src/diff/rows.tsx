import { plural } from "@librarian/base/text";
import { UnfoldVertical } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { Paged } from "../kit/surfaces.tsx";
import type { Block, Line } from "./compare.ts";

const CONTEXT = 3;
const ROWS_AT_ONCE = 1000;
/** Characters that hide or reorder text. A reviewer must see them. */
const INVISIBLE = /([\p{Cc}\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}])(?<!\t)/u;

type Row = { same: boolean; before?: Line; after?: Line } | { block: number; hidden: number };

/** The lines of a comparison, with long unchanged stretches folded. */
export function Rows({ blocks, split }: { blocks: Block[]; split: boolean }) {
  const [opened, setOpened] = useState<number[]>([]);
  const rows = useMemo(() => toRows(blocks, split, opened), [blocks, split, opened]);
  const row = (entry: Row, at: number) => {
    if ("hidden" in entry) {
      return (
        <button key={at} type="button" class="diff-fold" onClick={() => setOpened([...opened, entry.block])}>
          <UnfoldVertical size={14} /> Show {plural(entry.hidden, "unchanged line")}
        </button>
      );
    }
    const { same, before, after } = entry;
    if (split) {
      return (
        <div key={at} class="diff-pair">
          <Cell kind={same ? "same" : "removed"} line={before} numbers={[before]} />
          <Cell kind={same ? "same" : "added"} line={after} numbers={[after]} />
        </div>
      );
    }
    const kind = before ? "removed" : "added";
    return <Cell key={at} kind={same ? "same" : kind} line={after ?? before} numbers={[before, after]} />;
  };
  return (
    <Paged items={rows} step={ROWS_AT_ONCE}>
      {(shown) => <div class="diff-rows">{shown.map(row)}</div>}
    </Paged>
  );
}

function Cell(props: { kind: "same" | "added" | "removed"; line?: Line; numbers: (Line | undefined)[] }) {
  const { kind, line } = props;
  const Word = kind === "added" ? "ins" : "del";
  return (
    <div class={`diff-line ${line ? kind : "absent"}`}>
      {props.numbers.map((numbered, at) => (
        <span key={at} class="diff-number" data-number={numbered?.number} />
      ))}
      <span class="diff-text">
        {line?.spans.map(({ text, changed }, at) => (changed ? <Word key={at}>{visible(text)}</Word> : visible(text)))}
        {line?.ending && <span class="diff-sign">{line.ending}</span>}
      </span>
    </div>
  );
}

function visible(text: string) {
  return text.split(INVISIBLE).map((part, at) =>
    at % 2 ? (
      <span key={at} class="diff-sign">
        U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </span>
    ) : (
      part
    ),
  );
}

function toRows(blocks: Block[], split: boolean, opened: number[]): Row[] {
  return blocks.flatMap(({ same, before, after }, block): Row[] => {
    if (!same && !split) {
      return [...before.map((line) => ({ same, before: line })), ...after.map((line) => ({ same, after: line }))];
    }
    const length = Math.max(before.length, after.length);
    const rows = Array.from({ length }, (_, at) => ({ same, before: before[at], after: after[at] }));
    const head = block === 0 ? 0 : CONTEXT;
    const tail = block === blocks.length - 1 ? 0 : CONTEXT;
    const hidden = length - head - tail;
    if (!same || hidden < 2 || opened.includes(block)) return rows;
    return [...rows.slice(0, head), { block, hidden }, ...rows.slice(length - tail)];
  });
}
