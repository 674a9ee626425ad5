import { OWN_TABLE, TITLES, targetsOf, verdictOf } from "./targets.ts";
import type { CostResult, DeepResult, Figure, Result, Row, WindowsResult } from "./types.ts";

export interface Measurements {
  /** The machine, the seed and each system's version, or why it is absent. */
  setting: string[];
  results: Result[];
  deep: DeepResult[];
  costs: CostResult[];
  windows: WindowsResult[];
}

/** The run as Markdown: the targets, then every figure behind them. */
export function report({ setting, results, deep, costs, windows }: Measurements, rows: Set<Row>): string {
  const targets = targetsOf(results, deep, windows, rows).map((target) => {
    const { row, size, ours, against, other, wanted } = target;
    const ratio = ours !== undefined && other !== undefined ? `${Number((ours / other).toPrecision(2))}×` : "";
    const verdict = verdictOf(target);
    const compared = other === undefined ? against : `${against}, ${amount(other, row)}`;
    return [
      TITLES[row],
      count(size),
      amount(ours, row),
      compared,
      ratio,
      wanted,
      verdict === "missed" ? "**missed**" : verdict,
    ];
  });
  const deepRows = deep.map(({ harness, size, bare, cold, waiting }) => [
    `${harness}, ${count(size)} concepts`,
    ...[bare, cold, waiting].map((figure) => cell(figure, "deep")),
  ]);
  const windowsRows = windows.map(({ size, change, one, twelve }) => [
    `${change}, ${count(size)} concepts`,
    ...[one.processorMs, twelve.processorMs, one.longestWaitMs, twelve.longestWaitMs].map((ms) =>
      amount(ms, "windows"),
    ),
  ]);
  const costRows = costs.map(({ harness, size, note, question }) => [
    `${harness}, ${count(size)} concepts`,
    ...[note.requests, note.chars, question.requests, question.chars].map(count),
  ]);
  const costHead = ["Harness", "Requests a note", "Characters a note", "Requests a question", "Characters a question"];
  return [
    setting.map((line) => `- ${line}`).join("\n"),
    section("Targets", ["Measure", "Concepts", "Librarian", "Against", "Ratio", "Target", "Result"], targets),
    ...[...Map.groupBy(results, ({ size }) => size)].map(([size, atSize]) => sizeSection(size, atSize, rows)),
    section("Many windows", ["Change", "Processor time, one", "Twelve", "Longest search, one", "Twelve"], windowsRows),
    section("Deep query", ["Harness", "Bare turn", "Librarian, new worker", "Librarian, waiting worker"], deepRows),
    section("Cost", costHead, costRows),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function sizeSection(size: number, results: Result[], rows: Set<Row>): string {
  const lines = [...rows]
    .filter((row) => !OWN_TABLE.includes(row))
    .map((row) => [TITLES[row], ...results.map(({ figures }) => cell(figures[row], row))]);
  if (rows.has("search")) {
    const shares = results.map(({ found }) => (found === undefined ? "–" : `${Math.round(found * 100)}%`));
    lines.push(["searches that found their concept", ...shares]);
  }
  const notes = results.flatMap(({ system, stopped }) =>
    stopped ? [`${system} stopped: ${stopped.replace(/\s+/g, " ")}.`] : [],
  );
  return [
    section(`${count(size)} concepts`, ["Measure", ...results.map(({ system }) => system)], lines),
    ...notes,
  ].join("\n\n");
}

function section(title: string, head: string[], lines: string[][]): string {
  if (lines.length === 0) return "";
  return `### ${title}\n\n${[head, head.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`;
}

/** The median, with the quartiles where there are several samples. */
function cell(figure: Figure | undefined, row: Row): string {
  if (!figure || figure.samples < 3) return amount(figure?.median, row);
  const scale = figure.median >= 1000 ? 1000 : 1;
  return `${amount(figure.median, row)} (${rounded(figure.low / scale)}–${rounded(figure.high / scale)})`;
}

function amount(value: number | undefined, row: Row): string {
  if (value === undefined) return "–";
  if (row === "memory") return `${Math.round(value)} MB`;
  return value >= 1000 ? `${rounded(value / 1000)} s` : `${rounded(value)} ms`;
}

function rounded(value: number): number {
  return Number(value.toPrecision(value < 1 ? 2 : 3));
}

function count(size: number): string {
  return size.toLocaleString("en");
}
