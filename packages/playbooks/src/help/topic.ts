import { UserError } from "@librarian/base/errors";
import { oneLine } from "@librarian/base/text";
import { toObject } from "../manifest/manifest.ts";
import { toToml } from "../manifest/toml.ts";
import { listedName, mentions, nameKey, similarNames } from "../names.ts";
import { argumentLines } from "../tools/tools-file.ts";
import type { Note, Server, Tool } from "../types.ts";
import { clipBytes, paragraphs } from "./budget.ts";
import { groupsOf, isAboutTool, listItem, noteItem, notesOf, toolsOf } from "./entries.ts";
import { toolItem, topicItems, workflowText } from "./overview.ts";

/** One page of a server's playbook, in full. Where a name stands for several things, all of them are shown. */
export function topicPage(server: Server, topic: string): string {
  const manifest = server.playbook?.manifest;
  const plain = (name: string) => nameKey(name).replace(/[\s_-]+/g, " ");
  const is = (name = "") => plain(name) === plain(topic);
  if (is("manifest") && manifest) return toToml(manifest);
  if (is("manifest_json") && manifest) return JSON.stringify(toObject(manifest), null, 1);
  const listed = listedName(server, topic);
  const tools = toolsOf(server).filter((tool) => is(tool.name) || tool.name === listed);
  const groups = [...groupsOf(server)].filter(([name]) => is(name) || is("tools"));
  const curated = manifest?.topics.filter(({ name, title }) => is(name) || is(title)) ?? [];
  const onTool = (note: Note) =>
    (note.tool !== undefined && is(note.tool)) || tools.some(({ name }) => isAboutTool(note, name));
  const ofKind = (note: Note) => (note.kind === "workflow" ? is("workflows") : is("gotchas"));
  const notes = notesOf(server).filter((note) => is("notes") || is(note.topic) || onTool(note) || ofKind(note));
  const page = paragraphs(
    ...curated.map(({ name, title, body }) => `## ${oneLine(title || name)}\n${body.trim()}`),
    ...(manifest?.workflows.filter(({ title }) => is(title) || is("workflows")).map(workflowText) ?? []),
    is("gotchas") && manifest?.gotchas.map(listItem).join("\n"),
    is("topics") && topicItems(server).join("\n"),
    is("instructions") && paragraphs(server.list?.instructions, server.list?.remarks),
    ...tools.map((tool) => toolPage(server, tool)),
    ...groups.map(([name, members]) => `## ${name}\n${members.map((tool) => toolItem(tool, 200)).join("\n")}`),
    noteSection(
      "Observed notes",
      notes.filter((note) => note.basis === "observed"),
    ),
    noteSection(
      "Inferred notes (not confirmed)",
      notes.filter((note) => note.basis === "inferred"),
    ),
  );
  if (!page) throw unknownTopic(server, topic);
  return `# ${server.name}: ${topic}\n\n${page}`;
}

function toolPage(server: Server, tool: Tool): string {
  const manifest = server.playbook?.manifest;
  const gotchas = manifest?.gotchas.filter((gotcha) => mentions(gotcha, tool.name)) ?? [];
  const workflows = manifest?.workflows.filter(({ body }) => mentions(body, tool.name)) ?? [];
  const none = tool.unrecorded ? "Its arguments were not recorded." : "It takes no arguments.";
  return paragraphs(
    tool.description,
    tool.arguments.length > 0 ? `## Arguments\n${tool.arguments.map(argumentLines).join("\n")}` : none,
    tool.remarks,
    gotchas.length > 0 && `## Gotchas\n${gotchas.map(listItem).join("\n")}`,
    workflows.length > 0 && `Used in these workflows: ${workflows.map(({ title }) => oneLine(title)).join("; ")}`,
  );
}

function noteSection(heading: string, notes: (Note & { path: string })[]): string {
  return notes.length > 0 ? `## ${heading}\n${notes.map((note) => noteItem(note)).join("\n")}` : "";
}

function unknownTopic(server: Server, topic: string): UserError {
  const { playbook, list } = server;
  const tools = toolsOf(server).map((tool) => tool.name);
  const notes = notesOf(server);
  const topics = new Set([
    ...(playbook?.manifest.topics.map(({ name }) => name) ?? []),
    ...notes.flatMap((note) => note.topic ?? []),
    ...(playbook ? ["manifest"] : []),
    ...(tools.length > 0 ? ["tools"] : []),
    ...(notes.length > 0 ? ["notes"] : []),
    ...(list?.instructions ? ["instructions"] : []),
    ...similarNames(topic, tools),
  ]);
  const remedy =
    topics.size > 0 ? `Try: ${clipBytes([...topics].join(", "), 1500)}.` : "Leave topic out for the overview.";
  return new UserError(`${server.name} has nothing on "${clipBytes(topic, 200)}". ${remedy}`, "not-found");
}
