import { redact } from "@librarian/base/secrets/redact";
import { clip } from "@librarian/base/text";
import { listTools, ServerError, type SessionOptions } from "@librarian/net/mcp";
import { isOwnName } from "../names.ts";
import { withoutSecrets } from "../secrets.ts";
import { argumentsOf } from "../tools/arguments.ts";
import type { ToolList } from "../types.ts";
import { allowsTool, type ConfiguredServer } from "./configured.ts";

export type Probed = { list: ToolList } | { failure: string } | { self: true };

const MAX_TEXT_CHARS = 16_000;

/** Asks a server for its tools. Where clients start it in different ways, the first way that works counts. */
export async function probe(configured: ConfiguredServer, options: SessionOptions): Promise<Probed> {
  const byConnection = new Map(configured.enabled.map((entry) => [JSON.stringify(entry.connection), entry]));
  const failures: string[] = [];
  for (const { connection, warnings, file } of byConnection.values()) {
    try {
      const { server, instructions, tools } = await listTools(connection, options);
      if (isOwnName(server.name) && tools.some((tool) => /^(memory|librarian)_/.test(tool.name))) return { self: true };
      const listed = tools
        .filter((tool) => tool.name.trim() && allowsTool(configured, tool.name))
        .map(({ name, description = "", inputSchema }) => ({
          name,
          description: clip(description, MAX_TEXT_CHARS),
          arguments: argumentsOf(inputSchema),
        }));
      const list: ToolList = {
        source: "probed",
        instructions: clip(instructions ?? "", MAX_TEXT_CHARS),
        tools: listed,
      };
      return { list: withoutSecrets(list).clean };
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      failures.push(
        [`${error.message.replace(/\.$/, "")}.`, ...warnings, REMEDIES[error.failure], `Its entry is in ${file}.`]
          .filter(Boolean)
          .join(" "),
      );
    }
  }
  return { failure: redact(failures[0] ?? "").text };
}

const REMEDIES: Partial<Record<ServerError["failure"], string>> = {
  timeout: "If it is slow to start, refresh it again or raise LIBRARIAN_PROBE_TIMEOUT.",
  unauthorized: "If your client signs in to it, seed it with librarian_seed_playbook.",
};
