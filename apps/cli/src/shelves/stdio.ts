import { serveOnStdio } from "@librarian/mcp";
import { ActivityLog } from "@librarian/mcp/activity";
import { serverOptions } from "../serve.ts";
import type { Shelf } from "../shelf.ts";

export const stdio: Shelf = {
  commands(program, cli) {
    program
      .command("mcp")
      .description("serve the MCP tools on stdio")
      .action(async () => {
        const app = cli.app({ resident: true });
        const folder = app.settings.env.CLAUDE_PROJECT_DIR ?? app.cwd;
        await serveOnStdio(
          { ...serverOptions(app, cli.shelves), folder },
          new ActivityLog(app.settings.LIBRARIAN_HOME),
        );
      });
  },
};
