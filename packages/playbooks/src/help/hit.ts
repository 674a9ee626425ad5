import { oneLine } from "@librarian/base/text";
import { isRepoPath } from "@librarian/bundle/read-only";
import { mentions } from "../names.ts";
import { topLevel } from "../tools/arguments.ts";
import type { Argument, Note, Server, Tool } from "../types.ts";
import { byteLength, clipBytes, fitItems, splitBudget } from "./budget.ts";
import { isAboutTool, notesOf } from "./entries.ts";

/**
 * What it takes to call a tool, within about `bytes`: its description, its required arguments and its gotchas.
 * `alreadyShown` holds the gotchas that earlier hits showed, so that those on the whole server are given once.
 */
export function toolHit(server: Server, tool: Tool, bytes: number, alreadyShown: Set<string>): string[] {
  const top = topLevel(tool.arguments);
  const required = top.filter((argument) => argument.required);
  const optional = top.filter((argument) => !argument.required).map((argument) => argument.name);
  const warnings = warningsOn(server, tool, alreadyShown);
  const more = (left: number) => `(${left} more: librarian_help with topic "${tool.name}")`;
  const requires = (detail: number) => {
    const none = tool.unrecorded ? "not recorded" : "nothing";
    return `Requires: ${required.map((argument) => argumentText(argument, tool, detail)).join("; ") || none}`;
  };
  const about = clipBytes(oneLine(tool.description), 300);
  const options = optional.length > 0 ? clipBytes(`Optional: ${optional.join(", ")}`, 160) : "";
  const wanted = [about, requires(100), options, warnings.join("\n")].map(byteLength);
  const [forAbout = 0, forRequired = 0, forOptions = 0] = splitBudget(wanted, bytes);
  const lines = [
    clipBytes(about, forAbout),
    // Required names and types may exceed their share of the bytes, since a call fails without them.
    clipBytes(
      requires([100, 50].find((detail) => byteLength(requires(detail)) <= forRequired) ?? 0),
      Math.max(bytes * 0.7, 300),
    ),
    clipBytes(options, forOptions),
  ].filter(Boolean);
  const shown = fitItems(warnings, Math.max(bytes - byteLength(lines.join("\n")), 200), more).split("\n");
  for (const warning of shown) alreadyShown.add(`${server.name}\n${warning}`);
  return [...lines, ...shown].filter(Boolean);
}

/** A note on one line, with how far to trust it. */
export function noteLine(note: Note & { path: string }): string {
  const label = note.basis === "inferred" ? "Inferred note" : "Note";
  return `${label}${isRepoPath(note.path) ? " (team)" : ""}${note.stale ? " (⚠ possibly stale)" : ""}: ${clipBytes(oneLine(note.claim), 300)}`;
}

function argumentText(argument: Argument, tool: Tool, detail: number): string {
  const { name, type, values, description } = argument;
  const prefix = type.includes("[]") ? `${name}[].` : `${name}.`;
  const inner = tool.arguments.filter((other) => other.required && other.name.startsWith(prefix));
  const fields = inner.map((other) => other.name.slice(prefix.length)).filter((field) => !field.includes("."));
  const facts = [type, fields.length > 0 && `{${fields.join(", ")}}`, values && clipBytes(values.join("|"), 120)];
  const shape = facts.filter(Boolean).join(" ");
  return `${name}${shape && ` (${shape})`}${detail > 0 && description ? ` ${clipBytes(description, detail)}` : ""}`;
}

/** The tool's own gotchas and notes first, then those on the whole server. */
function warningsOn(server: Server, tool: Tool, alreadyShown: Set<string>): string[] {
  const gotchas = server.playbook?.manifest.gotchas ?? [];
  const gotchaLine = (text: string) => `Gotcha: ${clipBytes(oneLine(text), 300)}`;
  const notes = notesOf(server);
  const own = [
    ...gotchas.filter((gotcha) => mentions(gotcha, tool.name)).map(gotchaLine),
    ...(tool.remarks ? [gotchaLine(tool.remarks)] : []),
    ...notes.filter((note) => isAboutTool(note, tool.name)).map(noteLine),
  ];
  const warns = (note: Note) => !note.tool && note.basis === "observed" && !["workflow", "example"].includes(note.kind);
  const general = [...gotchas.map(gotchaLine), ...notes.filter(warns).map(noteLine)];
  return [
    ...own,
    ...general.filter((line) => !own.includes(line) && !alreadyShown.has(`${server.name}\n${line}`)).slice(0, 3),
  ];
}
