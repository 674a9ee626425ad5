import { oneLine, plural } from "@librarian/base/text";
import { isRepoPath } from "@librarian/bundle/read-only";
import { toolsNamedIn } from "../manifest/manifest.ts";
import { OVERVIEW } from "../manifest/markdown.ts";
import { lowerHeadings } from "../manifest/verbatim.ts";
import type { ListedServer, Server, Tool } from "../types.ts";
import { byteLength, clipBytes, firstSentence, fitItems, paragraphs, RESULT_BYTES, splitBudget } from "./budget.ts";
import {
  categoryOf,
  groupsOf,
  listItem,
  noteItem,
  notesOf,
  signatureOf,
  summaryOf,
  toolsOf,
  UNCATEGORIZED,
} from "./entries.ts";

const NOTE_BYTES = 500;

/** One part of the overview. `render` gives as much of it as fits in `bytes`. */
interface Section {
  heading: string;
  render(bytes: number): string;
}

/** A server's playbook on one page: curated content, then tools, then observed notes, then inferred ones. */
export function overview(server: ListedServer): string {
  const manifest = server.playbook?.manifest;
  const notes = notesOf(server);
  const noteItems = (basis: string) =>
    notes.filter((note) => note.basis === basis).map((note) => noteItem(note, NOTE_BYTES));
  const about = manifest?.topics.find((topic) => topic.name === OVERVIEW)?.body.trim();
  const sections = [
    listSection("Overview", about ? [lowerHeadings(about)] : [], OVERVIEW),
    listSection("Gotchas", manifest?.gotchas.map(listItem) ?? [], "gotchas"),
    listSection("Workflows", manifest?.workflows.map(workflowText) ?? [], "workflows", "\n\n"),
    listSection("Topics", topicItems(server), "topics"),
    { heading: "Tools", render: (bytes: number) => toolGroups(groupsOf(server), bytes) },
    listSection("Observed notes", noteItems("observed"), "notes"),
    listSection("Inferred notes (not confirmed)", noteItems("inferred"), "notes"),
  ].filter((section) => section.render(RESULT_BYTES));
  const head = heading(server);
  const foot = nextStep(server);
  const room = RESULT_BYTES - byteLength(head + foot) - sections.length * 40;
  const shares = splitBudget(
    sections.map((section) => byteLength(section.render(room))),
    room,
  );
  const body = sections.map((section, at) => `## ${section.heading}\n${section.render(shares[at] ?? 0)}`);
  return paragraphs(head, ...body, foot);
}

export function workflowText({ title, body }: { title: string; body: string }): string {
  return `### ${oneLine(title)}\n${lowerHeadings(body.trim())}`;
}

/** A list item for each topic of the manifest, and for each that only notes have. */
export function topicItems(server: Server): string[] {
  const curated = server.playbook?.manifest.topics.filter((topic) => topic.name !== OVERVIEW) ?? [];
  const noted = new Set(notesOf(server).flatMap((note) => note.topic ?? []));
  for (const { name } of curated) noted.delete(name);
  const titled = curated.map(({ name, title }) => (title ? `${name}: ${title}` : name));
  return [...titled, ...noted].map((text) => listItem(oneLine(text)));
}

/** A tool as a list item: its signature and the first sentence of its description. */
export function toolItem(tool: Tool, bytes = 120): string {
  const about = firstSentence(tool.description, bytes);
  return `- ${signatureOf(tool)}${about && `: ${about}`}`;
}

function listSection(title: string, items: string[], topic: string, gap = "\n"): Section {
  return {
    heading: title,
    render: (bytes) => fitItems(items, bytes, (left) => `(${left} more: topic "${topic}")`, gap),
  };
}

/** With descriptions if they fit; else with arguments; else by name; else the first few of each group. */
function toolGroups(groups: Map<string, Tool[]>, bytes: number): string {
  const titled = groups.size > 1 || !groups.has("other");
  const each = (text: (name: string, tools: Tool[]) => string) => [...groups].map(([name, tools]) => text(name, tools));
  const described = (size: number) =>
    each((name, tools) => `${titled ? `### ${name}\n` : ""}${tools.map((tool) => toolItem(tool, size)).join("\n")}`);
  const named = (most: number) =>
    each((name, tools) => {
      const names = tools.slice(0, most).map((tool) => tool.name);
      return `- ${name}: ${names.join(", ")}${tools.length > most ? ` and ${tools.length - most} more` : ""}`;
    });
  const forms = [
    () => described(120),
    () => described(60),
    () => each((name, tools) => `- ${name}: ${tools.map(signatureOf).join(", ")}`),
    ...[Number.POSITIVE_INFINITY, 40, 20, 10, 5].map((most) => () => named(most)),
  ];
  for (const form of forms) {
    const text = form().join("\n");
    if (byteLength(text) <= bytes) return text;
  }
  return fitItems(named(2), bytes, (left) => `(${left} more groups: topic "tools")`);
}

function heading(server: ListedServer): string {
  const { list, playbook, clients, problem } = server;
  const category = categoryOf(server);
  const known = new Set(toolsOf(server).map((tool) => tool.name));
  const missing = playbook ? toolsNamedIn(playbook.manifest).filter((name) => !known.has(name)) : [];
  const lines = [
    `# ${server.name}${category === UNCATEGORIZED ? "" : ` (${category})`}`,
    summaryOf(server),
    list &&
      `${plural(list.tools.length, "tool")}, ${list.source}${clients.length > 0 ? `; in ${clients.join(", ")}` : ""}.`,
    playbook && isRepoPath(playbook.path) && `The team's playbook: ${playbook.path}`,
    playbook?.manifest.meta.paired_cli && `Paired CLI: ${playbook.manifest.meta.paired_cli}`,
    problem && `⚠ ${problem}`,
    missing.length > 0 && `⚠ The manifest names tools that the server does not list: ${missing.join(", ")}`,
  ];
  return lines.flatMap((line) => (line ? clipBytes(line, 500) : [])).join("\n");
}

function nextStep(server: Server): string {
  const more = [
    toolsOf(server).length > 0 && "a tool's name for all its arguments and notes; a group's name for its tools",
    notesOf(server).some((note) => byteLength(note.claim) > NOTE_BYTES) && '"notes" for the notes in full',
    server.list?.instructions && '"instructions" for the server\'s own',
    server.playbook && '"manifest" for the TOML',
  ].filter(Boolean);
  const legend = toolsOf(server).some((tool) => !tool.unrecorded) ? "Brackets hold required arguments. " : "";
  if (more.length > 0) return `${legend}For more, call again with topic: ${more.join("; ")}.`;
  return "No tools are known. librarian_refresh probes a configured server; librarian_seed_playbook adds a hosted one.";
}
