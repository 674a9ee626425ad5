import type { Client, Transcript } from "../types.ts";
import { claudeCodeEntries } from "./claude-code.ts";
import { codexEntries } from "./codex.ts";
import { hermesTranscripts } from "./hermes.ts";
import { jsonLinesTranscript } from "./json-lines.ts";
import { ompEntries } from "./omp.ts";

const LINE_FORMATS = { "claude-code": claudeCodeEntries, codex: codexEntries, omp: ompEntries };

/** The transcripts in one of a client's files. Throws when the file cannot be read. */
export function transcriptsIn(client: Client, file: string): Transcript[] {
  return client === "hermes" ? hermesTranscripts(file) : [jsonLinesTranscript(client, file, LINE_FORMATS[client])];
}
