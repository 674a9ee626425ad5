import {
  type Capabilities,
  capabilityInfo,
  describeUpstreams,
  listCapabilities,
  loadCapability,
  summaryOf,
} from "@librarian/capabilities";
import type { Command } from "commander";
import { textOf, wholeNumber } from "../arguments.ts";
import type { Cli } from "../cli.ts";
import { currentCapabilities } from "../features/capabilities.ts";

export function addCommands(program: Command, cli: Cli): void {
  const command = program.command("capabilities").description("list, search and read skills");
  const open = (): Promise<Capabilities> => currentCapabilities(cli.app());
  const show = (text: string, result: unknown = { text }): void => cli.print(result, text);
  command
    .command("list", { isDefault: true })
    .description("list every capability")
    .action(async () => {
      const { catalog } = await open();
      const all = catalog.all();
      show(listCapabilities(all), all.map(summaryOf));
    });
  command
    .command("search <words...>")
    .description("find capabilities")
    .option("-n, --limit <count>", "how many", wholeNumber(1))
    .option("--diagnostic", "explain the scores")
    .action(async (words: string[], options) => {
      const capabilities = await open();
      show(await capabilities.search({ query: await textOf(words), ...options }));
    });
  command
    .command("resolve <task...>")
    .description("show what an agent would be given for a task")
    .action(async (words: string[]) => {
      const capabilities = await open();
      const resolution = await capabilities.resolve({ task: await textOf(words) });
      cli.print(resolution, JSON.stringify(resolution, null, 2));
    });
  command
    .command("info <id> [path]")
    .description("show a capability's origin and files, or one file's outline")
    .action(async (id: string, path?: string) => {
      const { catalog } = await open();
      show(await capabilityInfo(catalog.get(id), { path }));
    });
  command
    .command("load <id> [path]")
    .description("print a capability's text, or one file of it")
    .option("--heading <heading>", "only this section, with its subsections")
    .option("--offset <characters>", "where to continue", wholeNumber(0))
    .action(async (id: string, path: string | undefined, options) => {
      const request = { path, characters: Infinity, ...options };
      const { catalog } = await open();
      show(loadCapability(catalog.get(id), request));
    });
  command
    .command("upstreams")
    .description("ask each upstream MCP server for its tools")
    .action(async () => {
      const { upstreams } = await open();
      const states = await upstreams.status({ force: true });
      cli.print(states, describeUpstreams(states, upstreams.timing));
    });
}
