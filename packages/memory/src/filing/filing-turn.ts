// One worker's turn for one or more inbox notes of the same project and intent.

import { localDay } from "@librarian/base/day";
import type { Job } from "@librarian/base/jobs";
import { clip } from "@librarian/base/text";
import { type Committed, type Concept, Draft, isInbox } from "@librarian/bundle";
import { joinLines } from "../input.ts";
import { roomIn, showLikeliest } from "../likeliest.ts";
import { fillTemplate, projectLayout } from "../prompt.ts";
import type { Filing, Memory } from "../types.ts";
import template from "./file.md" with { type: "text" };
import { FilingGuard, type Settled } from "./guard/guard.ts";
import { noteForPrompt } from "./inbox.ts";
import { isRemoval, WHAT_REMAINS, withoutQuotes } from "./removals.ts";
import { printFiles } from "./reply.ts";

/** The room that each further note of a turn adds for its own concepts. */
const CHARS_PER_NOTE = 1500;

/**
 * Has a worker file notes, commits its edits, and returns what became of each note, by its path. `gather` is called
 * when the worker is ready, and may still add to `notes`.
 */
export async function runFilingTurn(
  memory: Memory,
  notes: [Concept, ...Concept[]],
  gather: () => Promise<void>,
  job: Job,
): Promise<Map<string, Filing>> {
  const { kb, actor, cache } = memory;
  const kind = notes[0].correction ? "update" : "add";
  const project = String(notes[0].frontmatter.from_project ?? notes[0].project ?? "");
  const draft = new Draft(kb, { access: "write", project });
  const guard = new FilingGuard(draft, notes, "filing");
  const prompt = async (): Promise<string> => {
    await gather();
    return filingPrompt(memory, notes, draft, guard);
  };
  const input = (): string => notes.map(({ body }) => body.trim()).join("\n\n");
  const run = { kind, input, draft, prompt, rules: guard, ...job };
  const { settled, committed, ...report } = await memory.workers.runAndCommit(run, async (turn, trace) => {
    const summary = clip(turn.text.trim(), 1500);
    const settled = await guard.settle(turn.text);
    const change = await draft.close(actor, summary);
    const removes = kind === "update" && notes.some(({ body }) => isRemoval(body, change.edits));
    const recorded = { ...(removes ? withoutQuotes(change) : change), follows: captureOf(memory, settled) };
    const committed = change.edits.length > 0 ? await kb.commit(recorded, { merge: true }) : undefined;
    committed?.warnings.push(...draft.warnings);
    if (removes) committed?.warnings.push(WHAT_REMAINS);
    return { settled, committed, summary, traceId: trace.id };
  });

  const filings = new Map<string, Filing>();
  for (const outcome of settled) {
    const filing = filingOf(outcome, report, committed);
    filings.set(outcome.note.path, filing);
    if (filing.state === "kept") await cache.set("kept", outcome.note.path, true);
    else {
      const witnesses = cache.versionsOf(outcome.holders.map(({ path }) => path));
      await cache.set("filing", outcome.note.path, { filing, witnesses });
    }
  }
  return filings;
}

async function filingPrompt(
  { kb, harness }: Memory,
  notes: [Concept, ...Concept[]],
  draft: Draft,
  guard: FilingGuard,
): Promise<string> {
  const [first] = notes;
  // A correction asks for what it names, in whichever project. An addition asks for nothing.
  const scope = { project: first.project, onlyProject: !first.correction, notType: ["Inbox Note"] };
  const texts = notes.map(({ body, frontmatter }) => `${body.slice(0, 2000)} ${frontmatter.suggested_path ?? ""}`);
  const results = await Promise.all(texts.map((text) => kb.search({ text, limit: 8, ...scope })));
  const values = {
    today: localDay(kb.now()),
    layout: await projectLayout(kb, first.project),
    notes: notes.toSorted((a, b) => a.date.localeCompare(b.date)).map((note) => noteForPrompt(note, draft)),
  };
  const bare = fillTemplate(template, { ...values, concepts: [], passages: "" });
  const room = roomIn(bare, notes.map(({ body }) => body).join(), harness) + (notes.length - 1) * CHARS_PER_NOTE;
  const search = { hits: results.map(({ hits }) => hits), query: texts.join("\n"), room };
  const likeliest = showLikeliest(draft, search, (concept) => (guard.isClosed(concept) ? { read_only: true } : {}));
  return fillTemplate(template, { ...values, ...likeliest });
}

/** The change that saved the only note of a turn, if the turn filed it. The two are undone together. */
function captureOf({ kb }: Memory, [only, ...others]: Settled[]): string | undefined {
  if (!only?.filed || others.length > 0) return undefined;
  const [capture] = kb.history({ path: only.note.path, limit: 1 });
  const created = capture?.files.filter(({ action }) => action === "create") ?? [];
  return created.length === 1 && created[0]?.path === only.note.path ? capture?.id : undefined;
}

function filingOf(
  { filed, fault, keeper }: Settled,
  { summary, traceId }: { summary: string; traceId: string },
  committed: Committed | undefined,
): Filing {
  const files = committed?.files.filter(({ path }) => !isInbox(path)) ?? [];
  if (!filed) {
    const edited = committed && files.length > 0 && printFiles(files, committed.id);
    return { state: "kept", reason: joinLines(`${fault} The worker said: ${summary}`, edited) };
  }
  const quoted = fault ? [`${fault} Those sentences of the note are now quoted in ${keeper?.path}.`] : [];
  const warnings = [...quoted, ...(committed?.warnings ?? [])];
  return { state: "filed", summary, files, changeId: committed?.id, traceId, warnings };
}
