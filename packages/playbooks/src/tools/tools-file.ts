import { withEol } from "@librarian/base/encoding";
import { oneLine } from "@librarian/base/text";
import { type Fields, listOf } from "@librarian/okf";
import { type FileContent, textField } from "../concept-file.ts";
import { classifyLines } from "../manifest/verbatim.ts";
import { type Argument, type Tool, type ToolList, TYPES } from "../types.ts";
import { isTypeText } from "./arguments.ts";

const ARGUMENT = /^[-*] `(.+?)`(?: \((.*?)\))?(?:: (.*))?$/;
const DETAIL = /^\s+[-*] (one of|default): (.*)$/;

/**
 * A tool list as tools.md. Each tool has a heading, its description as a quotation, and a list item for each argument.
 */
export function toolsContent(server: string, list: ToolList): FileContent {
  const section = (tool: Tool) => [
    `## ${oneLine(tool.name)}`,
    quotation(tool.description),
    tool.arguments.map(argumentLines).join("\n"),
    tool.remarks,
  ];
  return {
    type: TYPES.tools,
    server,
    defaults: { title: `${server} tools`, description: `The tools of the ${server} MCP server, with their arguments.` },
    fields: {
      source: list.source,
      summary: list.summary,
      category: list.category,
      probed_in: list.probedIn,
      tools: list.source === "probed" ? list.tools.map((tool) => oneLine(tool.name)) : undefined,
    },
    body: [quotation(list.instructions ?? ""), list.remarks, ...list.tools.flatMap(section)]
      .filter(Boolean)
      .join("\n\n"),
  };
}

/** Reads tools.md. Lines that are neither quotation nor argument are a person's remarks. */
export function readTools(fields: Fields, body: string): ToolList {
  const source = textField(fields, "source");
  const [lead, ...sections] = sectionsOf(body, fields.tools ? new Set(listOf(fields.tools).map(String)) : undefined);
  const { description: instructions, remarks } = readSection(lead, () => undefined);
  const tools = sections.map((section) => ({
    name: section.name,
    ...readSection(section, (line) => readArgument(line, source === "probed")),
  }));
  return {
    source: source === "probed" || source === "imported" ? source : "seeded",
    summary: textField(fields, "summary"),
    category: textField(fields, "category"),
    probedIn: textField(fields, "probed_in"),
    instructions: instructions || undefined,
    remarks,
    tools,
  };
}

/** An argument as tools.md and help show it. */
export function argumentLines(argument: Argument): string {
  const { name, type, required, description, values } = argument;
  const facts = [type, required && "required"].filter(Boolean).join(", ");
  const lines = [
    `- \`${oneLine(name)}\`${facts && ` (${facts})`}${description && `: ${oneLine(description)}`}`,
    values && `  - one of: ${values.join(", ")}`,
    argument.default && `  - default: ${argument.default}`,
  ];
  return lines
    .filter(Boolean)
    .join("\n")
    .replace(/[\u2028\u2029]/g, " ");
}

function quotation(text: string): string {
  const lines = withEol(text)
    .trim()
    .split(/[\n\u2028\u2029]/);
  return text.trim() ? lines.map((line) => `> ${line}`.trimEnd()).join("\n") : "";
}

interface Section {
  /** Empty above the first tool. */
  name: string;
  /**
   * `personal` marks a line in a code fence, or under a heading that names no tool. It is always read as a person's
   * remark.
   */
  lines: { line: string; personal: boolean }[];
}

/** The text above the first tool, then each tool's. With no `listed` names, every second-level heading is a tool. */
function sectionsOf(body: string, listed?: Set<string>): [Section, ...Section[]] {
  const sections: [Section, ...Section[]] = [{ name: "", lines: [] }];
  let underOwnHeading = false;
  for (const { line, kind } of classifyLines(withEol(body))) {
    const name = kind === "prose" && /^## +(\S.*)/.exec(line)?.[1]?.trim();
    if (name) underOwnHeading = listed !== undefined && !listed.delete(name);
    if (name && !underOwnHeading) sections.push({ name, lines: [] });
    else sections.at(-1)?.lines.push({ line, personal: underOwnHeading || kind === "code" });
  }
  return sections;
}

function readSection({ name, lines }: Section, argumentIn: (line: string) => Argument | undefined): Omit<Tool, "name"> {
  const quoted: string[] = [];
  const others: string[] = [];
  const found: Argument[] = [];
  // Few servers have instructions, so above the first tool a quotation that follows a person's prose is theirs.
  const mayFollowOthers = () => quoted.length === 0 && (name !== "" || others.every((line) => /^(#|\s*$)/.test(line)));
  for (const { line, personal } of lines) {
    const argument = argumentIn(line.trimEnd());
    const [, detail, value = ""] = DETAIL.exec(line.trimEnd()) ?? [];
    const last = found.at(-1);
    const isServersWords = line.startsWith(">") && !last && (others.length === 0 || mayFollowOthers());
    if (personal) others.push(line);
    else if (isServersWords) quoted.push(line.replace(/^> ?/, ""));
    else if (argument && !found.some((known) => known.name === argument.name)) found.push(argument);
    else if (last && detail === "default") last.default = value;
    else if (last && detail) last.values = valuesIn(value);
    else if (line.trim() || others.length > 0) others.push(line);
  }
  const remarks = others.join("\n").trimEnd();
  return { description: quoted.join("\n"), arguments: found, ...(remarks && { remarks }) };
}

/** A probed argument always has its type, which tells it from a list item of a person's. */
function readArgument(line: string, probed: boolean): Argument | undefined {
  const [, name, facts = "", description = ""] = ARGUMENT.exec(line) ?? [];
  const type = facts.replace(/(^|, )required$/, "");
  if (!name || (probed && !isTypeText(type))) return undefined;
  return { name, type, required: facts.endsWith("required"), description };
}

function valuesIn(text: string): string[] {
  try {
    return (JSON.parse(`[${text}]`) as unknown[]).map((value) => JSON.stringify(value));
  } catch {
    return text.split(/,\s*/);
  }
}
