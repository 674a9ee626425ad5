import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { UserError } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";
import type { PdfText, Progress } from "./pdf/types.ts";

/** How long one page may take before the file is given up. A page takes a few milliseconds. */
const STALL_MS = 120_000;

/** One line of the extracting process's output. */
export type Report = { done: number; total: number } | { text: PdfText } | { refused: string } | { crashed: string };

export interface ExtractOptions {
  /** The command line that runs `extract-main.ts`. The PDF's path is added to it. */
  command: string[];
  progress?: Progress;
  signal?: AbortSignal;
  stallMs?: number;
}

/** Reads a PDF in a process of its own, so that a long book delays nothing and a broken one cannot crash the caller. */
export async function extract(path: string, options: ExtractOptions): Promise<PdfText> {
  const { progress, signal, stallMs = STALL_MS } = options;
  const [program = "", ...args] = options.command;
  const cancelled = (): UserError => new UserError(`Reading stopped before ${path} was added. Add it again.`);
  if (signal?.aborted) throw cancelled();
  const child = spawn(program, [...args, path], { cwd: "/", env: {}, stdio: ["ignore", "pipe", "pipe"] });
  const lines = createInterface({ input: child.stdout });
  const stop = (): void => void child.kill("SIGKILL");
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr = (stderr + chunk).slice(-2000);
  });
  const ended = new Promise<string>((resolve) => {
    child.once("error", (error) => {
      lines.close();
      resolve(error.message);
    });
    child.once("close", (code, killedBy) => resolve(stderr || `it ended with ${killedBy ?? `code ${code}`}`));
  });
  let pagesRead = 0;
  let stalled = false;
  const watchdog = setTimeout(() => {
    stalled = true;
    stop();
  }, stallMs);
  const unreadable = (why: string): UserError =>
    new UserError(
      `${path} is damaged: reading stopped at page ${pagesRead + 1} (${why}). Repair it with \`qpdf in.pdf out.pdf\`, or print it to a new PDF.`,
    );
  signal?.addEventListener("abort", stop);
  try {
    for await (const line of lines) {
      const report = parseReport(line);
      if (!report || signal?.aborted) continue;
      if ("text" in report) return report.text;
      if ("refused" in report) throw new UserError(`${path} ${report.refused}`);
      if ("crashed" in report) throw unreadable(report.crashed);
      pagesRead = report.done;
      watchdog.refresh();
      progress?.(report.done, report.total);
    }
    const why = await ended;
    if (signal?.aborted) throw cancelled();
    if (stalled) throw unreadable(`no progress for ${stallMs / 1000} s`);
    throw pagesRead > 0 ? unreadable(clip(oneLine(why), 200)) : notStarted(why);
  } finally {
    clearTimeout(watchdog);
    signal?.removeEventListener("abort", stop);
    stop();
  }
}

/** Undefined for what PDFium prints itself, and for the half line of a process that was killed. */
function parseReport(line: string): Report | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

function notStarted(why: string): Error {
  return new Error(`The PDF reader did not start: ${clip(oneLine(why), 300)}`);
}
