import { localDay } from "@librarian/base/day";
import { messageOf } from "@librarian/base/errors";
import { sha256 } from "@librarian/base/hash";
import type { Job, Waiting } from "@librarian/base/jobs";
import { forModel } from "@librarian/base/model-text";
import { clip } from "@librarian/base/text";
import { type ConceptHit, Draft, isInScope, isPlaybookOrBook, printHits, trustLabels } from "@librarian/bundle";
import { isRepoPath } from "@librarian/bundle/team";
import { quote } from "@librarian/harness";
import { instant } from "@librarian/okf";
import { meaningNote } from "@librarian/search";
import { fileLeftoverNotes } from "../filing/filing.ts";
import { checkAndRedact, joinLines, redactionNote, refuseInsideWorker } from "../input.ts";
import { roomIn, showLikeliest } from "../likeliest.ts";
import type { ConceptVersion } from "../outcome-cache.ts";
import { fillTemplate, fitInPrompt } from "../prompt.ts";
import { beginTrace, type Trace } from "../trace.ts";
import type { Memory, Reply } from "../types.ts";
import { NO_HARNESS } from "../workers.ts";
import { type Citations, citationsIn, conceptAt } from "./citations.ts";
import { waitForIndex } from "./lookup.ts";
import template from "./query.md" with { type: "text" };

export interface Question {
  question: string;
  project?: string;
}

export interface QueryReply extends Reply {
  /** `passages` means that no worker answered: there is none, it failed, or it is still at work. */
  layer: "cache" | "hot" | "deep" | "passages";
  answer?: string;
  /** The concepts that the answer cites, or that the passages come from. */
  sources: string[];
  /** Cited paths that do not exist, or that the worker never saw. */
  flagged: string[];
  /** The worker is still at work: the same call again joins it. */
  pending: boolean;
  error?: string;
  traceId?: string;
}

interface Answer extends Question, Citations {
  text: string;
  layer: Trace["layer"];
  traceId: string;
  /** The versions of the cited concepts. The cache file stores them under this name. */
  witnesses: ConceptVersion[];
  /** The bundle's fingerprint when the turn ended. */
  fingerprint: string;
}

const MAX_ANSWER_CHARS = 30_000;
/** The share of a prompt's room for recent changes, and the same again for recent answers. */
const RECENT_SHARE = 0.12;

/** Answers from the exact cache, else by a worker, else with the best passages. */
export async function query(memory: Memory, asked: Question, waiting: Waiting = {}): Promise<QueryReply> {
  refuseInsideWorker(memory);
  const { text: question, found } = checkAndRedact("question", asked.question);
  const request = { question, project: asked.project };
  const withRedactionNote = (reply: QueryReply): QueryReply => ({
    ...reply,
    text: joinLines(reply.text, redactionNote(found), memory.notes.problem),
  });
  const fingerprint = await waitForIndex(memory.notes.fingerprint(), waiting);
  const { harness, cache, jobs } = memory;
  if (!harness)
    return withRedactionNote(await passagesReply(memory, request, `These are the best passages. ${NO_HARNESS}`));

  const today = localDay(memory.kb.now());
  const subject = [today, harness.backend, harness.identity(), request.project ?? "", normaliseQuestion(question)];
  const key = sha256(JSON.stringify([fingerprint, ...subject]));
  const cached = cache.get<Answer>("answer", key, memory.cacheMs);
  if (cached && cache.areCurrent(cached.witnesses)) {
    beginTrace(memory.kb, harness, "query", question)({ layer: "cache", given: cached.cited, answer: cached.text });
    return withRedactionNote(answerReply(memory, cached, "cache"));
  }

  try {
    const work = (job: Job): Promise<Answer> => askWorker(memory, request, { fingerprint, key }, job);
    const join = (): Promise<Answer | undefined> =>
      jobs.join(`query ${JSON.stringify(subject)}`, waiting, "shared", work);
    let answer = await join();
    // The bundle may have changed while the answer waited to be collected. If so, ask again.
    if (answer && answer.fingerprint !== (await memory.notes.fingerprint())) answer = await join();
    if (answer) return withRedactionNote(answerReply(memory, answer, answer.layer));
    const why =
      "The worker is still answering: ask the same question again to get its answer. Meanwhile, the best passages.";
    return withRedactionNote({ ...(await passagesReply(memory, request, why)), pending: true });
  } catch (failure) {
    const error = messageOf(failure);
    return withRedactionNote({
      ...(await passagesReply(memory, request, `The worker failed, so these are the best passages. ${error}`)),
      error,
    });
  }
}

async function askWorker(
  memory: Memory,
  request: Question,
  at: { fingerprint: string; key: string },
  job: Job,
): Promise<Answer> {
  const { kb, notes, cache } = memory;
  const draft = new Draft(kb, { access: "read", reads: notes });
  const prompt = (): Promise<string> => firstPrompt(memory, request, draft);
  const { turn, trace } = await memory.workers.run({ kind: "query", input: request.question, draft, prompt, ...job });
  const text = clip(turn.text.trim(), MAX_ANSWER_CHARS);
  const citations = citationsIn(text, draft);
  const witnesses = cache.versionsOf(citations.cited);
  const fingerprint = await notes.fingerprint();
  const answer = { ...request, ...citations, text, layer: trace.layer, traceId: trace.id, witnesses, fingerprint };
  const citationsAreValid = citations.missing.length + citations.unseen.length === 0;
  if (citationsAreValid && (memory.cacheMs || memory.hotMs) && fingerprint === at.fingerprint) {
    await cache.set("answer", at.key, { ...answer, question: clip(answer.question, 500) });
  }
  if (memory.resident) fileLeftoverNotes(memory);
  return answer;
}

/**
 * The likeliest concepts, with recent changes and answers, so that one model request can be enough. Nobody searched for
 * the recent ones, so they come only from the personal concepts of this project and global ones.
 */
async function firstPrompt(
  { kb, notes, cache, hotMs, harness }: Memory,
  { question, project }: Question,
  draft: Draft,
): Promise<string> {
  const now = kb.now();
  const { hits } = await notes.search({ text: question, limit: 8, project });
  const hotSince = instant(new Date(now.getTime() - hotMs));
  const recent = (hotMs ? await kb.find({ project, onlyProject: true }, 8) : [])
    .filter(
      ({ date, types, path }) => date >= hotSince && !isPlaybookOrBook(types) && !hits.some((hit) => hit.path === path),
    )
    .flatMap(({ path }) => conceptAt(kb, path) ?? [])
    .map((concept) => ({
      path: concept.path,
      state: trustLabels(concept, notes.staleness(concept)),
      text: clip(forModel(concept.body.trim()), 200),
    }));
  // "Today" meant another day in yesterday's answers.
  const sinceMidnight = now.getTime() - new Date(now).setHours(0, 0, 0, 0);
  const earlier = cache
    .recent<Answer>("answer", Math.min(hotMs, sinceMidnight), 10)
    .filter((answer) => answer.project === project && answer.cited.length > 0 && cache.areCurrent(answer.witnesses))
    .filter(({ cited }) => cited.every((path) => !isRepoPath(path) && isInScope(conceptAt(kb, path) ?? {}, project)))
    .map((answer) => ({ question: answer.question, answer: clip(answer.text, 200), cited: answer.cited.slice(0, 8) }));
  const values = { today: localDay(now), project: project ?? null, question };
  const bare = fillTemplate(template, { ...values, concepts: [], passages: "", changes: [], answers: [] });
  const room = roomIn(bare, question, harness);
  const changes = fitInPrompt(recent, room * RECENT_SHARE);
  const answers = fitInPrompt(earlier, room * RECENT_SHARE);
  for (const path of [...changes.map(({ path }) => path), ...answers.flatMap(({ cited }) => cited)])
    draft.seen.add(path);
  const left = room - quote([changes, answers]).length;
  const likeliest = showLikeliest(draft, { hits: [hits], query: question, room: left });
  return fillTemplate(template, { ...values, ...likeliest, changes, answers });
}

/** The reply for an answer. Its sources are read again, so that a cached answer shows which have gone stale since. */
function answerReply({ notes }: Memory, answer: Answer, layer: QueryReply["layer"]): QueryReply {
  const sources = answer.cited.slice(0, 15).flatMap((path) => conceptAt(notes, path) ?? []);
  const text = joinLines(
    `${answer.text}\n`,
    sources.length > 0 ? "Sources:" : "The answer cites no concept.",
    ...sources.map((concept) => `- ${concept.path} (${trustLabels(concept, notes.staleness(concept))})`),
    ...answer.missing.map((path) => `Warning: the answer cites ${clip(path, 200)}, which does not exist.`),
    ...answer.unseen.map((path) => `Warning: the answer cites ${path}, which the worker never saw.`),
    `[layer: ${layer}]`,
  );
  const flagged = [...answer.missing, ...answer.unseen];
  return { text, layer, answer: answer.text, sources: answer.cited, flagged, pending: false, traceId: answer.traceId };
}

async function passagesReply({ notes }: Memory, { question, project }: Question, why: string): Promise<QueryReply> {
  const { hits, meaning } = await notes.search({ text: question, limit: 5, project });
  const listed = printHits(hits, question, 5000) || "No passage matches. Try other words with memory_search.";
  const text = joinLines(`${listed}\n`, why, meaningNote(meaning), "[layer: passages]");
  return { text, layer: "passages", sources: hits.map((hit: ConceptHit) => hit.path), flagged: [], pending: false };
}

/** Case counts, as in `-r` and `-R`, except in the first letter of a first word. */
function normaliseQuestion(question: string): string {
  return question
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())
    .replace(/ ?[?？]{1,5}$|(?<=\p{L})[!.！。]{1,5}$/u, "");
}
