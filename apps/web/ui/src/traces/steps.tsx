import "../history/history.css";
import "./traces.css";
import { plural } from "@librarian/base/text";
import type { Step } from "@librarian/okf-mcp";
import {
  BookOpen,
  Check,
  FilePen,
  FilePlus,
  FileX,
  FolderInput,
  FolderOpen,
  ListChecks,
  type LucideIcon,
  Search,
  Wrench,
} from "lucide-preact";
import { Badge, duration, pathHref } from "../kit/index.ts";

const TOOLS: Record<string, { doing: string; done: string; icon: LucideIcon }> = {
  search_knowledge: { doing: "Searching", done: "Searched", icon: Search },
  read_concept: { doing: "Reading", done: "Read", icon: BookOpen },
  list_directory: { doing: "Listing", done: "Listed", icon: FolderOpen },
  lint_knowledge: { doing: "Checking", done: "Checked the bundle", icon: ListChecks },
  write_concept: { doing: "Writing", done: "Wrote", icon: FilePlus },
  patch_concept: { doing: "Editing", done: "Edited", icon: FilePen },
  delete_concept: { doing: "Deleting", done: "Deleted", icon: FileX },
  move_concept: { doing: "Moving", done: "Moved", icon: FolderInput },
  finish: { doing: "Finishing", done: "Tried to finish", icon: Check },
};

/** The label for each of the worker's tools. */
export function toolOf(name: string): (typeof TOOLS)[string] {
  return TOOLS[name] ?? { doing: name, done: name, icon: Wrench };
}

export function Paths({ paths }: { paths: string[] }) {
  return (
    <ul class="paths">
      {paths.map((path) => (
        <li key={path}>
          <a class="mono" href={pathHref(path)}>
            {path}
          </a>
        </li>
      ))}
    </ul>
  );
}

interface Manner {
  /** With it, each step says when it came and how long it took. */
  since?: string;
  /** What has become of the worker's writes, when they are not in the bundle. */
  writes?: "drafted" | "discarded";
}

/** What a worker searched, read and wrote. */
export function Steps({ steps, ...manner }: Manner & { steps: Step[] }) {
  return (
    <ol class={manner.since ? "timeline steps" : "timeline steps brief"}>
      {steps.map((step, at) => (
        <StepRow key={at} step={step} {...manner} />
      ))}
    </ol>
  );
}

function StepRow({ step, since, writes }: Manner & { step: Step }) {
  const { tool, summary, paths, write, error, startedAt, durationMs } = step;
  const { doing, done, icon: Icon } = toolOf(tool);
  const unsaved = write && !error ? writes : undefined;
  const outcome = unsaved === "discarded" ? `${doing} was discarded:` : done;
  const isSearch = tool === "search_knowledge";
  const [first, ...others] = paths;
  const listed = isSearch ? paths : others;
  return (
    <li>
      <span class={`timeline-mark ${error ? "bad" : write && !unsaved ? "good" : ""}`}>
        <Icon size={since ? 15 : 13} />
      </span>
      <div class="grow">
        <div class="timeline-head">
          <div class="grow">
            <strong>{error ? `${doing} was refused:` : outcome}</strong>{" "}
            {isSearch && (
              <>
                “{summary}” <span class="muted">{plural(paths.length, "hit")}</span>
              </>
            )}
            {!isSearch && first && (
              <a class="mono" href={pathHref(first)}>
                {first}
              </a>
            )}
            {!isSearch && !first && <span class="mono">{summary}</span>} {unsaved === "drafted" && <Badge>Draft</Badge>}
          </div>
          {since && (
            <span class="fine nowrap" title={`The tool took ${duration(durationMs)}`}>
              at {duration(Math.max(0, Date.parse(startedAt) - Date.parse(since)))}
            </span>
          )}
        </div>
        {(error || (write && since)) && <p class="muted">{error?.replace(/^Error: /, "") ?? summary}</p>}
        {since && listed.length > 0 && <Paths paths={listed} />}
      </div>
    </li>
  );
}
