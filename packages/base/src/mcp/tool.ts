import type { CallToolResult, Tool as Listing, ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod";
import { messageOf, UserError } from "../errors.ts";
import { checkInputLimits } from "../input-limits.ts";
import { dataForModel, forModel } from "../model-text.ts";
import { MAX_RESULT_CHARS } from "../paging.ts";
import { clip } from "../text.ts";

/** An MCP tool of ours, public or private: flat arguments in, text for a model out. */
export interface Tool<Context, Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  annotations: ToolAnnotations;
  /** Claude Code offers it from the start, where other tools wait behind its tool search. */
  alwaysLoad?: boolean;
  run(args: z.infer<z.ZodObject<Shape>>, context: Context): Output | Promise<Output>;
}

/** Text, or a whole result, such as a request for the person's confirmation. */
type Output = string | object;

export const READ_ONLY: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** The schema of each tool's arguments, made at its first call. */
const schemas = new WeakMap<z.ZodRawShape, z.ZodObject>();

/** A tool's entry in `tools/list`, without the parts of a schema that only cost context. */
export function listingOf<Context>(tool: Tool<Context>): Listing {
  const { name, description, input, annotations, alwaysLoad } = tool;
  const { $schema: _, ...schema } = z.toJSONSchema(z.object(input), {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
    },
  });
  const meta = alwaysLoad && { _meta: { "anthropic/alwaysLoad": true } };
  return { name, description, inputSchema: schema as Listing["inputSchema"], annotations, ...meta };
}

/**
 * Runs a tool. A mistake that the caller can mend is an ordinary result that starts with `Error:`, because three
 * `isError` results make Hermes drop the whole server for a minute. `isError` is for faults of ours.
 */
export async function callTool<Context>(
  tool: Tool<Context>,
  args: Record<string, unknown> | undefined,
  context: Context,
): Promise<CallToolResult> {
  try {
    const output = await tool.run(parseArguments(tool, args ?? {}), context);
    return typeof output === "string" ? textResult(output) : (output as CallToolResult);
  } catch (error) {
    if (error instanceof UserError) return textResult(`Error: ${error.message}`);
    return {
      ...textResult(`Librarian failed: ${messageOf(error)}. Try again, or run \`librarian doctor\`.`),
      isError: true,
    };
  }
}

/** A call's arguments as the tool takes them. Throws a `UserError` that names each fault. */
function parseArguments<Context>(tool: Tool<Context>, args: Record<string, unknown>): Record<string, unknown> {
  // Models often send null for an argument that they mean to leave out.
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  checkInputLimits(given);
  const schema = schemas.get(tool.input) ?? schemaOf(tool.input);
  schemas.set(tool.input, schema);
  const first = schema.safeParse(given);
  if (first.success) return first.data;

  const converted = { ...given };
  for (const issue of first.error.issues) {
    if (issue.code !== "invalid_type" || issue.path.length !== 1) continue;
    const name = String(issue.path[0]);
    converted[name] = convert(given[name], issue.expected);
  }
  checkInputLimits(converted);
  const second = schema.safeParse(converted);
  if (second.success) return second.data;
  const faults = second.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw new UserError(`${clip(faults.join("; "), 1500)}. ${tool.name} takes: ${Object.keys(tool.input).join(", ")}.`);
}

/** A misspelt filter must not pass unnoticed. But some clients make up an argument for a tool that takes none. */
function schemaOf(input: z.ZodRawShape): z.ZodObject {
  return Object.keys(input).length > 0 ? z.strictObject(input) : z.object({});
}

/** Some clients send a number, a flag or a list as its JSON text, and some send the text "404" as a number. */
function convert(value: unknown, expected: string): unknown {
  if (expected === "string") return Number.isSafeInteger(value) ? String(value) : value;
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Another server's result with the secrets in its text masked. Images and other binary content stay as they are. */
export function resultForModel(result: CallToolResult): CallToolResult {
  const content = result.content?.map((block) => {
    const isBinary = "data" in block || (block.type === "resource" && "blob" in block.resource);
    return isBinary ? block : dataForModel(block);
  });
  return { ...dataForModel({ ...result, content: [] }), content };
}

/** The result that gives a model this text, with its secrets masked and within the size limit. */
export function textResult(unmasked: string): CallToolResult {
  const text = forModel(unmasked);
  const cut = "\n[Cut at the size limit. Ask for less at a time.]";
  const within = text.length > MAX_RESULT_CHARS ? clip(text, MAX_RESULT_CHARS - cut.length) + cut : text;
  return { content: [{ type: "text", text: within.toWellFormed() }] };
}
