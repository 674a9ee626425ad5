import { parseArgs } from "node:util";
import { messageOf, UserError } from "@librarian/base/errors";
import { BACKEND_NAMES } from "@librarian/harness/backends";
import type { Plan } from "./measure.ts";
import { basicMemory } from "./systems/basic-memory.ts";
import { qmd } from "./systems/qmd.ts";
import { serverMemory } from "./systems/server-memory.ts";
import { ROWS, type System } from "./types.ts";

const PEERS = [qmd, serverMemory, basicMemory];
const PEER_NAMES = PEERS.map(({ name }) => name);

export const USAGE = `Usage: bun scripts/bench/main.ts [options]

  --sizes <list>      concepts in each bundle (1000,10000,100000)
  --peers <list>      ${PEER_NAMES} or none (all)
  --rows <list>       ${ROWS} (all)
  --harnesses <list>  ${BACKEND_NAMES}, for the rows cached, deep and cost (all)
  --cap <seconds>     the most that a peer may take for its first index or one call (150)
  --seed <number>     of the bundles and the queries (1)
  --json <file>       also write the figures there
  --keep              keep the generated bundles`;

export interface Options extends Plan {
  /** In ascending order. */
  sizes: number[];
  peers: System[];
  harnesses: string[];
  seed: number;
  json?: string;
  keep: boolean;
}

/** The options of a command line, or undefined when it asks for help. */
export function readOptions(args: string[]): Options | undefined {
  const values = parse(args);
  if (values.help) return undefined;
  const peers = chosen("--peers", values.peers, PEER_NAMES);
  return {
    sizes: [...new Set(values.sizes.split(",").map((size) => whole("--sizes", size, 10)))].sort((a, b) => a - b),
    peers: PEERS.filter(({ name }) => peers.includes(name)),
    rows: new Set(chosen("--rows", values.rows, ROWS)),
    harnesses: chosen("--harnesses", values.harnesses, BACKEND_NAMES),
    cap: whole("--cap", values.cap, 1) * 1000,
    seed: whole("--seed", values.seed, 0),
    json: values.json,
    keep: values.keep,
  };
}

function parse(args: string[]) {
  const text = (fallback: string) => ({ type: "string", default: fallback }) as const;
  const flag = { type: "boolean", default: false } as const;
  const lists = { sizes: text("1000,10000,100000"), peers: text("all"), rows: text("all"), harnesses: text("all") };
  try {
    return parseArgs({
      args,
      options: { ...lists, cap: text("150"), seed: text("1"), json: { type: "string" }, keep: flag, help: flag },
    }).values;
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}

function chosen<Name extends string>(flag: string, list: string, known: readonly Name[]): Name[] {
  const names = list === "all" ? known : list === "none" ? [] : list.split(",");
  const unknown = names.find((name) => !known.includes(name as Name));
  if (unknown !== undefined)
    throw new UserError(`${flag} does not know "${unknown}". Choose from ${known.join(", ")}.`);
  return known.filter((name) => names.includes(name));
}

function whole(flag: string, text: string, least: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new UserError(`${flag} takes whole numbers from ${least}, not "${text}".`);
}
