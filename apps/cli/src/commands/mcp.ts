import { serveOnStdio } from "@librarian/mcp";
import { ActivityLog } from "@librarian/mcp/activity";
import type { Command } from "commander";
import type { Cli } from "../cli.ts";
import { serverOptions } from "../server-options.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("mcp")
    .description("serve the MCP tools on stdio")
    .action(async () => {
      const app = cli.appOnExistingBundle({ resident: true });
      await serveOnStdio(serverOptions(app, app.projectFolder), new ActivityLog(app.settings.LIBRARIAN_HOME));
    });
}
