import { UserError } from "@librarian/base/errors";
import { oneLine, plural } from "@librarian/base/text";
import type { Plan } from "../confirmation.ts";
import { byteLength, clipBytes, fitItems, paragraphs } from "../help/budget.ts";
import { nameKey } from "../names.ts";
import { withoutSecrets } from "../secrets.ts";
import type { ServerStore } from "../server-store.ts";
import type { Server, Tool, ToolList } from "../types.ts";
import { planRevision } from "./revision.ts";

/** A tool as an agent sees it in its own context. */
export interface ToolSpec {
  name: string;
  description?: string;
  required?: string[];
  /** A short hint for each argument. */
  properties?: Record<string, string>;
}

/** A server that cannot be probed, as an agent describes it. */
export interface Seed {
  server: string;
  tools: ToolSpec[];
  summary?: string;
  category?: string;
}

const MAX_SERVERS = 200;
const MAX_TOOLS = 5_000;
const MAX_SEED_MIB = 8;

/** The plan that gives these servers their tool lists, in one change. */
export async function planSeeds(store: ServerStore, given: Seed[]): Promise<Plan & { replaces: boolean }> {
  checkSeeds(given);
  const { clean: seeds, notice } = withoutSecrets(given);
  const planned = [];
  for (const seed of seeds) {
    const server = await store.serverOrNew(seed.server);
    const list = seededList(seed);
    planned.push({ server, list, ...planRevision(store, server, list) });
  }
  const edits = planned.flatMap((plan) => plan.edits);
  const room = Math.min(400, 8_000 / planned.length);
  // What is replaced comes first, so that a long batch cannot hide it.
  const lines = planned
    .toSorted((a, b) => Number(!a.server.list) - Number(!b.server.list))
    .map(({ server, list, report }) => {
      const action = server.list
        ? `REPLACES the ${server.list.source} list of ${plural(server.list.tools.length, "tool")}`
        : "new";
      const details = [report, list.category, list.summary, list.tools.map((tool) => tool.name).join(", ")];
      return `- ${server.name} (${action}): ${clipBytes(details.filter(Boolean).join(". "), room)}`;
    });
  const [only] = planned.length === 1 ? planned : [];
  const subject = only ? only.server.name : plural(planned.length, "server");
  const reply = `Seeded ${subject}${only ? `: ${only.report}` : ""}. ${notice}`.trim();
  return {
    replaces: planned.some(({ server }) => server.list),
    preview: paragraphs(
      `Seed ${subject}:`,
      fitItems(lines, 9_000, (left) => `(and ${left} more)`),
      notice,
    ),
    commit: () => store.save(`Seed the tools of ${subject}`, edits, reply),
  };
}

/** The plan that removes a server's tool list, and nothing else. */
export function planRemoval(store: ServerStore, server: Server, clients: string[]): Plan {
  const { name, list, playbook, notes } = server;
  if (!list) {
    throw new UserError(
      `${name} has no tool list to remove. A playbook or a note goes when you delete its file.`,
      "not-found",
    );
  }
  const kept = [playbook && "its playbook", notes.length > 0 && plural(notes.length, "note")].filter(Boolean);
  const warnings = [
    [list, ...list.tools].some(({ remarks }) => remarks) && "⚠ What a person wrote in that file goes with it.",
    kept.length > 0 && `Kept: ${kept.join(" and ")}, so it stays in librarian_list.`,
    clients.length > 0 && `It is configured in ${clients.join(", ")}, so the next refresh may bring it back.`,
  ].filter(Boolean);
  const subject = `the ${list.source} list of ${plural(list.tools.length, "tool")} of ${name}`;
  const edits = [{ path: list.path, before: list.bytes, after: null }];
  return {
    preview: [`Remove ${subject} (${list.path}).`, ...warnings].join("\n"),
    commit: () => store.save(`Remove the tools of ${name}`, edits, [`Removed ${subject}.`, ...warnings].join("\n")),
  };
}

/** A seed as a tool list. */
export function seededList({ tools, summary, category }: Omit<Seed, "server">): ToolList {
  const toTool = ({ name, description = "", required = [], properties = {} }: ToolSpec): Tool => {
    const hints = new Map(Object.entries(properties).map(([argument, hint]) => [oneLine(argument), hint]));
    const needed = required.map(oneLine);
    const names = [...new Set([...needed, ...hints.keys()])].filter(Boolean);
    return {
      name: oneLine(name),
      description,
      arguments: names.map((argument) => ({
        name: argument,
        type: "",
        required: needed.includes(argument),
        description: hints.get(argument) ?? "",
      })),
    };
  };
  const line = (text = "") => oneLine(text) || undefined;
  return { source: "seeded", summary: line(summary), category: line(category), tools: tools.map(toTool) };
}

function checkSeeds(seeds: Seed[]): void {
  if (seeds.length === 0 || seeds.length > MAX_SERVERS)
    throw new UserError(`Give 1 to ${MAX_SERVERS} servers in one call.`);
  if (byteLength(JSON.stringify(seeds)) > MAX_SEED_MIB * 2 ** 20) {
    throw new UserError(
      `The tool lists are over ${MAX_SEED_MIB} MiB. Shorten the descriptions, or seed fewer servers at once.`,
    );
  }
  refuseRepeats(
    seeds.map((seed) => nameKey(seed.server)),
    "server",
  );
  for (const { server, tools } of seeds) {
    const names = tools.map((tool) => oneLine(tool.name));
    if (names.length > MAX_TOOLS)
      throw new UserError(`${clipBytes(server, 200)} has over ${MAX_TOOLS} tools. Seed those that you use.`);
    if (names.some((name) => !name || name.length > 200)) {
      throw new UserError(`Give each tool of ${clipBytes(server, 200)} a name of 1 to 200 characters.`);
    }
    refuseRepeats(names, "tool");
  }
}

function refuseRepeats(names: string[], noun: string): void {
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated !== undefined)
    throw new UserError(`The ${noun} "${clipBytes(repeated, 200)}" is given twice. Give it once.`);
}
