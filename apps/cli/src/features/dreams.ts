import type { Feature } from "../feature.ts";

/** No command here resolves a proposal: only the service's HTTP routes do, for a person who holds `AUTH_TOKEN`. */
export const dreams: Feature = {
  commands(program, cli) {
    program
      .command("web")
      .description("serve the web UI and MCP over HTTP, and dream on a schedule")
      .option("--example", "open a scratch copy of the example bundle")
      .action(async (flags) => (await import("../web.ts")).serveWeb(cli, flags));

    program
      .command("import <source>")
      .description("stage an export, a folder of Markdown, Hermes's memory or mcp-librarian's data for review")
      .option("--replace", "also delete what the source lacks")
      .option("--into <folder>", "the bundle folder for Markdown or Hermes's memory")
      .option("--keep-secrets", "do not redact keys and passwords in Markdown or Hermes's memory")
      .action(async (source: string, flags) => (await import("../transfer.ts")).runImport(cli, source, flags));

    program
      .command("export [file]")
      .description("write the bundle as librarian.bundle.v1 JSON, to a file or standard output")
      .action(async (file?: string) => (await import("../transfer.ts")).runExport(cli, file));
  },

  checks: async (app) => (await import("../web.ts")).webChecks(app),
};
