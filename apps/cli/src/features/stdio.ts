import { serveOnStdio } from "@librarian/mcp";
import { ActivityLog } from "@librarian/mcp/activity";
import type { Feature } from "../feature.ts";
import { serverOptions } from "../serve.ts";

export const stdio: Feature = {
  commands(program, cli) {
    program
      .command("mcp")
      .description("serve the MCP tools on stdio")
      .action(async () => {
        const app = cli.app({ resident: true });
        const folder = app.settings.env.CLAUDE_PROJECT_DIR ?? app.cwd;
        await serveOnStdio(
          { ...serverOptions(app, cli.features), folder },
          new ActivityLog(app.settings.LIBRARIAN_HOME),
        );
      });
  },
};
