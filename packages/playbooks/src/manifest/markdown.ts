import { withEol } from "@librarian/base/encoding";
import { type Fields, listOf } from "@librarian/okf";
import { type FileContent, textField } from "../concept-file.ts";
import { nameKey, slug } from "../names.ts";
import { TYPES } from "../types.ts";
import type { Manifest } from "./manifest.ts";
import {
  classifyLines,
  escapeBody,
  escapeText,
  toCharacterReferences,
  unescapeBody,
  unescapeText,
} from "./verbatim.ts";

/** The topic that text above the first section becomes. Help shows it in full. */
export const OVERVIEW = "overview";

const HEADINGS = {
  gotchas: "Gotchas",
  workflows: "Workflows",
  tool_categories: "Tool categories",
  topics: "Topics",
  tool_aliases: "Tool aliases",
};

/** A manifest as playbook.md. `readPlaybook` gives the same manifest back. */
export function playbookContent(server: string, manifest: Manifest): FileContent {
  const entry = (heading: string, text: string) => `### ${heading}${text && `\n\n${text}`}`;
  const prose = (body: string) => escapeBody(body.replace(/\n$/, ""));
  const topicHeading = (name: string, title?: string) =>
    heading(name).replaceAll(":", toCharacterReferences) + (title === undefined ? "" : `: ${heading(title)}`);
  const sections: [string, string[]][] = [
    [HEADINGS.gotchas, manifest.gotchas.length > 0 ? [bullets(manifest.gotchas)] : []],
    [HEADINGS.workflows, manifest.workflows.map(({ title, body }) => entry(heading(title), prose(body)))],
    [HEADINGS.tool_categories, manifest.tool_categories.map(({ name, tools }) => entry(heading(name), bullets(tools)))],
    [HEADINGS.topics, manifest.topics.map(({ name, title, body }) => entry(topicHeading(name, title), prose(body)))],
    [HEADINGS.tool_aliases, manifest.tool_aliases.map(({ tool, phrases }) => entry(heading(tool), bullets(phrases)))],
  ];
  const finalNewline = bodiesOf(manifest).flatMap(([place, { body }]) => (body.endsWith("\n") ? [place] : []));
  return {
    type: TYPES.playbook,
    server,
    defaults: { title: `${server} playbook` },
    fields: {
      description: manifest.meta.summary,
      category: manifest.meta.category,
      paired_cli: manifest.meta.paired_cli,
      toml_comments: manifest.comments,
      final_newline: finalNewline.length > 0 ? finalNewline : undefined,
    },
    body: sections.flatMap(([title, parts]) => (parts.length > 0 ? [`## ${title}`, ...parts] : [])).join("\n\n"),
  };
}

/** Reads playbook.md however a person has edited it. Text that fits no section of a manifest becomes a topic. */
export function readPlaybook(fields: Fields, body: string): Manifest {
  const meta = Object.entries({ category: "category", summary: "description", paired_cli: "paired_cli" })
    .map(([key, field]) => [key, textField(fields, field)])
    .filter(([, value]) => value !== undefined);
  const manifest: Manifest = {
    gotchas: [],
    meta: Object.fromEntries(meta),
    tool_categories: [],
    workflows: [],
    topics: [],
    tool_aliases: [],
  };
  const extra: Manifest["topics"] = [];
  const { lead, parts } = split(withEol(body), /^##?[ \t]+(.*)$/);
  if (lead.trim()) extra.push({ name: OVERVIEW, body: unescapeText(lead) });
  for (const [at, section] of parts.entries()) {
    const rest = readSection(manifest, section);
    const isTitle = at === 0 && /^\s*# /.test(body);
    const name = isTitle ? OVERVIEW : slug(section.heading).replaceAll("-", "_") || "more";
    if (rest.trim()) extra.push({ name, title: unescapeText(section.heading), body: unescapeText(rest) });
  }
  const finalNewline = listOf(fields.final_newline);
  for (const [place, item] of bodiesOf(manifest)) if (finalNewline.includes(place)) item.body += "\n";
  manifest.topics.push(...extra);
  const comments = Object.entries(fields.toml_comments ?? {}).map(([place, lines]) => [
    place,
    listOf(lines).map(String),
  ]);
  return comments.length > 0 ? { ...manifest, comments: Object.fromEntries(comments) } : manifest;
}

interface Part {
  heading: string;
  text: string;
}

/** Adds a section to the manifest, and returns the text in it that the manifest has no place for. */
function readSection(manifest: Manifest, section: Part): string {
  const is = (title: string) => nameKey(section.heading) === nameKey(title);
  const { lead, parts } = split(section.text, /^###(?:[ \t]+(.*))?$/);
  const names = (text: string) => items(text).map((item) => unescapeText(item.replace(/^`([^`]+)`\s*$/, "$1")));
  if (is(HEADINGS.gotchas)) {
    manifest.gotchas.push(...items(lead).map(unescapeText));
    manifest.gotchas.push(...parts.map(({ heading, text }) => unescapeText(`${heading}: ${text.trim()}`)));
    return "";
  }
  if (!Object.values(HEADINGS).some(is)) return section.text;
  for (const { heading, text } of parts) {
    const name = unescapeText(heading) || "untitled";
    if (is(HEADINGS.workflows)) manifest.workflows.push({ title: name, body: unescapeBody(text) });
    if (is(HEADINGS.tool_categories)) manifest.tool_categories.push({ name, tools: names(text) });
    if (is(HEADINGS.tool_aliases)) manifest.tool_aliases.push({ tool: name, phrases: items(text).map(unescapeText) });
    if (!is(HEADINGS.topics)) continue;
    const [, topic = "", title] = /^([^:]*)(?::(.*))?$/.exec(heading) ?? [];
    const titled = title === undefined ? {} : { title: unescapeText(title) };
    manifest.topics.push({ name: unescapeText(topic) || name, ...titled, body: unescapeBody(text) });
  }
  return lead;
}

function bodiesOf(manifest: Manifest): [place: string, item: { body: string }][] {
  return (["workflows", "topics"] as const).flatMap((section) =>
    manifest[section].map((item, at): [string, { body: string }] => [`${section}.${at + 1}`, item]),
  );
}

function split(text: string, headingLine: RegExp): { lead: string; parts: Part[] } {
  const lead = { heading: "", text: "" };
  const parts: Part[] = [];
  for (const { line, kind } of classifyLines(text)) {
    const match = kind === "prose" && headingLine.exec(line);
    if (match) parts.push({ heading: match[1] ?? "", text: "" });
    else (parts.at(-1) ?? lead).text += `${line}\n`;
  }
  return { lead: lead.text, parts };
}

function heading(text: string): string {
  return escapeText(text).replaceAll("\n", toCharacterReferences);
}

function bullets(texts: string[]): string {
  const item = (text: string) =>
    escapeText(text)
      .replace(/^`(?=[^`]+`$)/, toCharacterReferences)
      .replace(/\n(?!\n)/g, "\n  ");
  return texts.map((text) => `- ${item(text)}`.trimEnd()).join("\n");
}

/** The items of a list with any marker. A paragraph outside the list counts as one more. */
function items(text: string): string[] {
  const found: string[] = [];
  let afterBlank = true;
  for (const { line, kind } of classifyLines(text)) {
    const marker = kind === "prose" && /^(?:[-*+]|\d+[.)])(?:[ \t]|$)/.exec(line)?.[0];
    if (marker) found.push(line.slice(marker.length));
    else if (line.trim() && (found.length === 0 || (afterBlank && kind === "prose" && /^\S/.test(line))))
      found.push(line);
    else if (found.length > 0) found[found.length - 1] += `\n${line.replace(/^ {1,2}/, "")}`;
    afterBlank = !line.trim();
  }
  return found;
}
