import { READ_ONLY } from "@librarian/base/mcp/tool";
import type { Confirmation, Playbooks } from "@librarian/playbooks";
import { paged } from "@librarian/playbooks/budget";
import { NOTE_BASES, NOTE_KINDS } from "@librarian/playbooks/types";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  inputResponse,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { type Call, type Toolset, tool } from "./toolset.ts";

const INSTRUCTIONS =
  "Before you first call another MCP server's tool, check librarian_search or librarian_help for its arguments and gotchas. When one surprises you, file a librarian_note.";

const ADDS = { destructiveHint: false, openWorldHint: false };
const REPLACES = { destructiveHint: true, openWorldHint: false };
const GATED = "Returns a preview; once the user agrees, repeat the call with its confirm_token.";

const server = z.string();
const text = z.string().optional();
const flag = z.boolean().optional();
const offset = z.int().min(0).optional();
/** An optional field that also accepts null, which models send for a field that they leave out. */
const optionalOrNull = <T extends z.ZodType>(type: T) =>
  z.preprocess((value) => value ?? undefined, type.optional()).optional();
const toolSpec = z.object({
  name: z.string(),
  description: optionalOrNull(z.string()),
  required: optionalOrNull(z.array(z.string())),
  properties: optionalOrNull(z.record(z.string(), z.string()).describe("Argument name to a short hint")),
});
const seed = {
  server,
  tools: z.array(toolSpec),
  summary: optionalOrNull(z.string()),
  category: optionalOrNull(z.string()),
};

/** The thirteen playbook tools. */
export function playbooksToolset(open: () => Promise<Playbooks>): Toolset {
  const timeLeft = (call: Call): number => Math.max(0, call.deadline - Date.now());
  const tools = [
    tool({
      name: "librarian_search",
      description:
        "Find a tool on your other MCP servers by task or name. Each hit gives its required arguments and known gotchas, so you can call it right the first time.",
      input: { query: z.string(), limit: z.int().optional().describe("Default 10, at most 50") },
      annotations: READ_ONLY,
      run: async ({ query, limit }, call) => (await open()).search(query, limit, await call.folder()),
    }),
    tool({
      name: "librarian_help",
      description:
        'An MCP server\'s playbook: gotchas, workflows, tools and learned notes. Server "librarian" explains these tools.',
      input: { server, topic: text.describe('A topic, a tool\'s name, "manifest" or "manifest_schema"'), offset },
      annotations: READ_ONLY,
      async run({ server, topic, offset }, call) {
        const playbooks = await open();
        const help = await playbooks.help(server, topic, await call.folder());
        return paged(help, offset);
      },
    }),
    tool({
      name: "librarian_list",
      description: "List the known MCP servers by category, one line each.",
      input: { category: text, offset },
      annotations: READ_ONLY,
      async run({ category, offset }, call) {
        const playbooks = await open();
        const list = await playbooks.list(category, await call.folder());
        return paged(list, offset);
      },
    }),
    tool({
      name: "librarian_note",
      description:
        "Record what you learned about an MCP server or tool, so that the next session is warned. Filing a possibly stale note again confirms it.",
      input: {
        server,
        tool: text,
        kind: z.enum(NOTE_KINDS),
        basis: z.enum(NOTE_BASES).describe("observed: you saw it happen"),
        claim: z.string().describe("A sentence or two, without private data"),
        topic: text,
        tags: z.array(z.string()).optional(),
        allow_duplicate: flag,
      },
      annotations: ADDS,
      run: async (request, call) => (await open()).note(request, await call.folder()),
    }),
    tool({
      name: "librarian_onboarding",
      description: "First use: get the steps that index all your MCP servers.",
      input: {},
      annotations: READ_ONLY,
      run: async () => (await open()).onboarding(),
    }),
    tool({
      name: "librarian_refresh",
      description:
        "Probe the MCP servers in the clients' configs (all, or one) for their tools, and flag notes on tools whose arguments changed.",
      input: { server: text },
      annotations: { destructiveHint: false, idempotentHint: true },
      async run({ server }, call) {
        const playbooks = await open();
        const project = await call.folder();
        return (await playbooks.refresh(server, { project, waitMs: timeLeft(call) })).text;
      },
    }),
    tool({
      name: "librarian_seed_playbook",
      description:
        "Add a hosted server that cannot be probed, from the tools that you can see. Replacing a list takes overwrite, then the preview's confirm_token.",
      input: { ...seed, overwrite: flag, confirm_token: text },
      annotations: REPLACES,
      run: ({ confirm_token, ...request }, call) =>
        gated(call, confirm_token, async (confirmation) => (await open()).seed(request, confirmation)),
    }),
    tool({
      name: "librarian_seed_batch",
      description: `Add or replace several hosted servers at once. ${GATED}`,
      input: { servers: z.array(z.object(seed)), confirm_token: text },
      annotations: REPLACES,
      run: ({ servers, confirm_token }, call) =>
        gated(call, confirm_token, async (confirmation) => (await open()).seedBatch(servers, confirmation)),
    }),
    tool({
      name: "librarian_seed_remove",
      description: `Remove a server's tool list; its manifest and notes stay. ${GATED}`,
      input: { server, confirm_token: text },
      annotations: REPLACES,
      run: ({ server, confirm_token }, call) =>
        gated(call, confirm_token, async (confirmation) =>
          (await open()).removeSeed(server, confirmation, await call.folder()),
        ),
    }),
    tool({
      name: "librarian_manifest_write",
      description: `Write a server's curated playbook, as manifest_toml or as manifest (format: librarian_help topic "manifest_schema"). ${GATED}`,
      input: {
        server,
        manifest_toml: text,
        manifest: z.record(z.string(), z.unknown()).optional(),
        overwrite: flag.describe("Needed on both calls to replace one"),
        confirm_token: text,
      },
      annotations: REPLACES,
      run: ({ confirm_token, ...request }, call) =>
        gated(call, confirm_token, async (confirmation) =>
          (await open()).writeManifest(request, confirmation, await call.folder()),
        ),
    }),
    tool({
      name: "librarian_manifest_diff",
      description: "Show how a server's manifest differs from its previous version.",
      input: { server, offset },
      annotations: READ_ONLY,
      async run({ server, offset }, call) {
        const playbooks = await open();
        return paged(await playbooks.manifestDiff(server, await call.folder()), offset);
      },
    }),
    tool({
      name: "librarian_manifest_restore",
      description: `Go back to a server's previous manifest; a second restore undoes it. ${GATED}`,
      input: { server, confirm_token: text },
      annotations: REPLACES,
      run: ({ server, confirm_token }, call) =>
        gated(call, confirm_token, async (confirmation) =>
          (await open()).restoreManifest(server, confirmation, await call.folder()),
        ),
    }),
    tool({
      name: "librarian_fetch_docs",
      description: "Read public documentation pages as text, to write a manifest from. Cached for 7 days.",
      input: {
        url: z.string(),
        extra_urls: z.array(z.string()).optional().describe("At most 16"),
        max_chars: z.int().optional().describe("For each URL; default about 10,000"),
        offset,
      },
      annotations: { readOnlyHint: true },
      run: async (request, call) => (await open()).fetchDocs(request, timeLeft(call)),
    }),
  ];
  return { name: "playbooks", tools, instructions: () => INSTRUCTIONS };
}

/** Interrupts a gated write to ask the person. The client then repeats the call with their answer. */
class ConfirmationNeeded extends Error {}

/** Runs a gated write. Where the client supports elicitation, the person is asked before it is committed. */
async function gated(
  call: Call,
  token: string | undefined,
  write: (confirmation: Confirmation) => Promise<string>,
): Promise<string | object> {
  const ask = async (question: string): Promise<boolean> => {
    const answer = inputResponse(call.context.mcpReq.inputResponses, "allow");
    if (answer.kind !== "elicit") throw new ConfirmationNeeded(question);
    return answer.action === "accept";
  };
  try {
    return await write({ token, ask: canAsk(call) ? ask : undefined });
  } catch (error) {
    if (!(error instanceof ConfirmationNeeded)) throw error;
    const allow = inputRequired.elicit({ message: error.message, requestedSchema: { type: "object", properties: {} } });
    return inputRequired({ inputRequests: { allow } });
  }
}

function canAsk({ context, server }: Call): boolean {
  const envelope = context.mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const { elicitation } = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.server.getClientCapabilities() ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}
