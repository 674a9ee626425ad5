import type { DeepResult, Result, Row, WindowsResult } from "./types.ts";

/** The size for which the targets are set, and the size that growth is counted from. */
export const TARGET_SIZE = 10_000;
const BASE_SIZE = 1000;

export const TITLES: Record<Row, string> = {
  start: "spawn to first `tools/list`",
  hook: "prompt hook, spawn to exit",
  index: "first index",
  search: "search",
  add: "add",
  status: "status",
  cached: "cached answer",
  memory: "resident memory, warm index",
  windows: "processor time of twelve servers",
  deep: "deep query",
  cost: "model requests and characters",
};

/** The rows that are measured at one size, and reported in a table of their own. */
export const OWN_TABLE: Row[] = ["deep", "cost", "windows"];

/** A figure of Librarian's held against another. It is met when `ours` is at most `most` times `other`. */
export interface Target {
  row: Row;
  size: number;
  ours?: number;
  against: string;
  other?: number;
  most: number;
  /** The target in words. */
  wanted: string;
}

/** Every target for the rows and sizes of a run. One whose figures are missing is listed too, as not measured. */
export function targetsOf(results: Result[], deep: DeepResult[], windows: WindowsResult[], rows: Set<Row>): Target[] {
  const sizes = [...new Set(results.map(({ size }) => size))];
  const figure = (system: string, size: number, row: Row): number | undefined =>
    results.find((result) => result.system === system && result.size === size)?.figures[row]?.median;
  const versus = (row: Row, size: number, peer: string, most: number, wanted: string): Target => ({
    ...{ row, size, most, wanted, against: peer },
    ours: figure("librarian", size, row),
    other: figure(peer, size, row),
  });
  const growth = (row: Row, size: number, from: number, most: number, wanted: string): Target => ({
    ...versus(row, size, `itself at ${from.toLocaleString("en")}`, most, wanted),
    other: figure("librarian", from, row),
  });
  const fastestPeer = (size: number): string =>
    results
      .filter((result) => result.size === size && result.system !== "librarian" && result.figures.start)
      .sort((a, b) => (a.figures.start?.median ?? 0) - (b.figures.start?.median ?? 0))[0]?.system ?? "the fastest peer";

  const targets = sizes.map((size) => versus("start", size, fastestPeer(size), 1 / 2, "at most half"));
  if (sizes.includes(TARGET_SIZE)) {
    targets.push(
      {
        ...versus("hook", TARGET_SIZE, "its own start", 1, "no longer"),
        other: figure("librarian", TARGET_SIZE, "start"),
      },
      versus("index", TARGET_SIZE, "qmd", 1 / 8, "8 times faster"),
      versus("start", TARGET_SIZE, "qmd", 1 / 3, "at most a third"),
      versus("search", TARGET_SIZE, "qmd", 1 / 3, "at most a third"),
      versus("add", TARGET_SIZE, "server-memory", 1 / 15, "15 times faster"),
      ...(["status", "cached", "add"] as const).map((row) => growth(row, TARGET_SIZE, BASE_SIZE, 3, "at most 3 times")),
      versus("memory", TARGET_SIZE, "qmd", 1, "no more"),
    );
  }
  for (const { harness, size, cold, bare } of deep) {
    const against = `a bare ${harness} turn`;
    targets.push({
      row: "deep",
      size,
      ours: cold.median,
      against,
      other: bare.median,
      most: 1.15,
      wanted: "within 15%",
    });
  }
  for (const { size, change, one, twelve } of windows) {
    const costs = { ours: twelve.processorMs, other: one.processorMs };
    targets.push({ row: "windows", size, ...costs, against: `one, after ${change}`, most: 2, wanted: "at most twice" });
  }
  for (const size of sizes.filter((size) => size > TARGET_SIZE)) {
    const growing = [...rows].filter((row) => !OWN_TABLE.includes(row));
    targets.push(
      ...growing.map((row) => growth(row, size, TARGET_SIZE, size / TARGET_SIZE, "no faster than the data")),
    );
  }
  return targets.filter(({ row }) => rows.has(row));
}

export function verdictOf({ ours, other, most }: Target): "met" | "missed" | "not measured" {
  if (ours === undefined || other === undefined) return "not measured";
  return ours <= most * other ? "met" : "missed";
}
