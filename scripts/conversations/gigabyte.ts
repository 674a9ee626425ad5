// Measures the built server while it indexes a gigabyte of transcripts. See docs/benchmarks.md. It needs Linux.
import { appendFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { figureOf, timed } from "../bench/figure.ts";
import { LAUNCHER } from "../eval/measure.ts";
import { ran, said } from "./records.ts";

const MB = 2 ** 20;
const SMALL_TRANSCRIPTS = 1000;
const IMAGE = { type: "image", source: { type: "base64", data: "QUJD".repeat(MB / 4) } };

let seed = 1;

/** Words of which a few are common and most are rare. */
function prose(words: number): string {
  const word = (): string => {
    seed = (seed * 48_271) % 2_147_483_647;
    return `w${Math.floor(50_000 ** (seed / 2_147_483_647)).toString(36)}`;
  };
  return Array.from({ length: words }, word).join(" ");
}

/** Appends exchanges of a prompt, five commands with 4 KB of output each, and an answer. Every 200th has an image. */
function writeTranscript(file: string, bytes: number): void {
  const output = prose(1000);
  for (let written = 0, count = 1; written < bytes; count++) {
    const where = { sessionId: file, cwd: "/work", timestamp: new Date().toISOString() };
    const prompt = [{ type: "text", text: prose(40) }, ...(count % 200 === 0 ? [IMAGE] : [])];
    const commands = Array.from({ length: 5 }, () => ran(where, `make ${prose(3)}`, output));
    const exchange = [said(where, "user", prompt), ...commands, said(where, "assistant", prose(250))].join("");
    appendFileSync(file, exchange);
    written += exchange.length;
  }
}

export async function measureGigabyte(home: string): Promise<void> {
  const transcripts = join(home, ".claude/projects/-work");
  mkdirSync(transcripts, { recursive: true });
  const large = join(transcripts, "large.jsonl");
  writeTranscript(large, 512 * MB);
  for (let at = 0; at < SMALL_TRANSCRIPTS; at++) {
    writeTranscript(join(transcripts, `${at}.jsonl`), (512 * MB) / SMALL_TRANSCRIPTS);
  }

  const settings = { LIBRARIAN_AGENT_BACKEND: "none", LIBRARIAN_CONVERSATIONS: "true", BUN_COMMAND: process.execPath };
  const env = { HOME: home, PATH: "/usr/bin:/bin", ...settings };
  const transport = new StdioClientTransport({ command: LAUNCHER, args: ["mcp"], env, cwd: home });
  const client = new Client({ name: "benchmark", version: "1" });
  await client.connect(transport, { timeout: 600_000 });
  const call = async (name: string, args: Record<string, unknown>): Promise<string> =>
    JSON.stringify(await client.callTool({ name, arguments: args }));
  const searchTurns = (query: string): Promise<string> => call("memory_search", { query, in: "conversations" });
  const counter = (file: string, name: string): number =>
    Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${transport.pid}/${file}`, "utf8"))?.[1]);
  await call("memory_add", { content: "The staging broker is on port 8884." });

  const noteSearches: number[] = [];
  const turnSearches: number[] = [];
  const [, indexingMs] = await timed(async () => {
    for (let isReading = true; isReading; ) {
      const [reply, ms] = await timed(() => searchTurns(prose(4)));
      turnSearches.push(ms);
      isReading = reply.includes("still being read");
      for (let at = 0; isReading && at < 20; at++) {
        noteSearches.push((await timed(() => call("memory_search", { query: "broker" })))[1]);
        await Bun.sleep(100);
      }
    }
  });
  const peakMb = counter("status", "VmHWM") / 1024;

  const readBefore = counter("io", "rchar");
  appendFileSync(large, said({ sessionId: large, cwd: "/work", timestamp: new Date().toISOString() }, "user", "heron"));
  const [reply, laterMs] = await timed(() => searchTurns("heron"));
  if (!reply.includes("> heron")) throw new Error(`The new turn was not found: ${reply}`);
  const spread = (times: number[]): string =>
    `median ${Math.round(figureOf(times).median)} ms, longest ${Math.round(Math.max(...times))} ms`;
  console.log(`First index: ${(indexingMs / 1000).toFixed(0)} s, ${Math.round(peakMb)} MB of memory at most`);
  console.log(`The index: ${Math.round(statSync(join(home, ".librarian/cache/conversations-1.sqlite")).size / MB)} MB`);
  console.log(`Meanwhile, a search of notes: ${spread(noteSearches)}`);
  console.log(`Meanwhile, a search of conversations: ${spread(turnSearches)}`);
  const readMb = (counter("io", "rchar") - readBefore) / MB;
  console.log(`A search after one more turn: ${Math.round(laterMs)} ms, ${readMb.toFixed(1)} MB read`);
  await client.close();

  const stdin = new Blob([JSON.stringify({ hook_event_name: "SessionStart", session_id: "new", cwd: "/work" })]);
  const [brief, briefMs] = await timed(() =>
    new Response(Bun.spawn([LAUNCHER, "hook", "codex"], { env, stdin }).stdout).text(),
  );
  if (!brief.includes("The last conversation")) throw new Error(`The brief lacks the last conversation: ${brief}`);
  console.log(`A brief: ${Math.round(briefMs)} ms`);
}
