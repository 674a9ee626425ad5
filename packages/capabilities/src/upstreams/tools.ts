import { sha256 } from "@librarian/base/hash";
import { dataForModel, forModel } from "@librarian/base/model-text";
import { MAX_RESULT_CHARS } from "@librarian/base/paging";
import { clip } from "@librarian/base/text";
import type { RemoteTool } from "@librarian/net/mcp";
import { isObject, schemaFault } from "./schema-fault.ts";

/** With a client's own prefix, such as `mcp__librarian__`, a name must stay within 64 characters. */
const MAX_NAME = 48;
const MAX_DESCRIPTION_BYTES = 1999;

type Json = Record<string, unknown>;

/** An upstream's tool as Librarian lists it. */
export interface ProxiedTool {
  name: string;
  title?: string;
  description: string;
  inputSchema: { type: "object"; properties: Json; [keyword: string]: unknown };
  annotations?: Json;
}

/** `<id>__<tool>`. A name that some client would refuse is shortened or respelt, and a hash keeps it apart. */
export function proxiedName(id: string, tool: string): string {
  const name = `${id}__${tool}`;
  if (name.length <= MAX_NAME && /^[\w-]+$/.test(name)) return name;
  const plain = tool.replace(/[^\w-]/g, "_");
  const room = MAX_NAME - "__".length - "-000000".length;
  const prefix = id.slice(0, Math.max(16, room - plain.length));
  return `${prefix}__${plain.slice(0, room - prefix.length)}-${sha256(name).slice(0, 6)}`;
}

/** The tool under its proxied name, with secrets masked. Its output schema is dropped, because a long result is cut. */
export function proxiedTool(id: string, tool: RemoteTool): ProxiedTool {
  let description = clip(forModel(tool.description ?? `The tool ${tool.name} of ${id}.`), MAX_DESCRIPTION_BYTES);
  while (Buffer.byteLength(description) > MAX_DESCRIPTION_BYTES)
    description = clip(description, description.length - 50);
  const hints = Object.entries(isObject(tool.annotations) ? tool.annotations : {}).filter(
    ([name, value]) => name.endsWith("Hint") && typeof value === "boolean",
  );
  return {
    name: proxiedName(id, tool.name),
    ...(typeof tool.title === "string" && { title: forModel(tool.title) }),
    description,
    inputSchema: dataForModel(flatSchema(tool.inputSchema)),
    ...(hints.length > 0 && { annotations: Object.fromEntries(hints) }),
  };
}

/** The tools that can be listed, and each of the others with what is wrong in its schema. */
export function listable(id: string, tools: RemoteTool[] = []): { listed: ProxiedTool[]; leftOut: string[] } {
  const checked = tools
    .map((tool) => proxiedTool(id, tool))
    .map((tool) => ({ tool, fault: schemaFault(tool.inputSchema) }));
  return {
    listed: checked.filter(({ fault }) => !fault).map(({ tool }) => tool),
    leftOut: checked.flatMap(({ tool, fault }) => (fault ? [`${tool.name} (${clip(fault, 200)})`] : [])),
  };
}

/** A `$ref`, or a union at the root, makes some providers reject the whole request. The upstream still validates. */
function flatSchema(schema: Json): ProxiedTool["inputSchema"] {
  let expansions = 0;
  const inline = (node: unknown, within: string[]): unknown => {
    if (Array.isArray(node)) return node.map((item) => inline(item, within));
    if (!isObject(node)) return node;
    const { $ref, ...rest } = node;
    if (typeof $ref !== "string") {
      return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inline(value, within)]));
    }
    const steps = $ref.startsWith("#/") ? $ref.split("/").slice(1) : [""];
    const target = steps.reduce<unknown>((at, step) => (at as Json | undefined)?.[step], schema);
    const usable = isObject(target) && !within.includes($ref) && ++expansions <= 200;
    return inline({ ...(usable ? target : {}), ...rest }, [...within, $ref]);
  };
  const { $defs: _defs, definitions: _definitions, ...body } = schema;
  const { anyOf, oneOf, allOf, ...root } = inline(body, []) as Json;
  const branches = [root, anyOf, oneOf, allOf].flat().filter(isObject);
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties).filter(isObject));
  const required = [root, allOf]
    .flat()
    .flatMap((part) => (isObject(part) && Array.isArray(part.required) ? part.required : []));
  return { ...root, type: "object", properties, required: required.length > 0 ? required : undefined };
}

export interface ToolResult {
  content: { type: string; text?: string; [field: string]: unknown }[];
}

/** An upstream's result within Librarian's size limit, without duplicate content. `hide` is given the text before it is cut. */
export function boundedResult(
  result: Partial<ToolResult> & { structuredContent?: unknown; isError?: boolean },
  hide = (blocks: ToolResult["content"]) => blocks,
): ToolResult {
  const blocks = [...(result.content ?? [])];
  if (result.structuredContent !== undefined && !blocks.some(({ text }) => repeats(text, result.structuredContent))) {
    blocks.push({ type: "text", text: JSON.stringify(result.structuredContent) });
  }
  let room = MAX_RESULT_CHARS - 200;
  let cut = 0;
  const fit = (text: string): string => {
    const kept = room > 1 ? clip(text, room) : "";
    cut += text.length - kept.length;
    room -= kept.length;
    return kept;
  };
  const content = hide(blocks)
    .map((block) => {
      if (block.text !== undefined) return { ...block, text: fit(block.text) };
      const { resource } = block;
      if (!isObject(resource) || typeof resource.text !== "string") return block;
      return { ...block, resource: { ...resource, text: fit(resource.text) } };
    })
    .filter(({ text }) => text !== "" || cut === 0);
  if (cut > 0) content.push({ type: "text", text: `[${cut} more characters were cut. Ask the tool for less.]` });
  if (!result.isError) return { content };
  // Three `isError` results make Hermes drop all of Librarian for a minute, over a fault that is not Librarian's.
  const [first, ...rest] = content;
  if (first?.text === undefined) return { content: [{ type: "text", text: "Error: the tool failed." }, ...content] };
  return { content: [{ ...first, text: `Error: ${first.text.replace(/^Error: /, "")}` }, ...rest] };
}

/** Whether a text says all that the structured content does: as its JSON, or as the one value that it wraps. */
function repeats(text: string | undefined, structured: unknown): boolean {
  if (text === undefined) return false;
  const values = isObject(structured) ? Object.values(structured) : [];
  const forms = values.length === 1 ? [structured, values[0]] : [structured];
  if (forms.includes(text)) return true;
  try {
    return forms.some((form) => Bun.deepEquals(JSON.parse(text), form));
  } catch {
    return false;
  }
}
