import { join } from "node:path";
import { applicationFolder } from "../folders.ts";
import type { Client } from "../scan.ts";
import type { Machine } from "../types.ts";

export function claudeDesktopFile(machine: Machine): string {
  return join(applicationFolder(machine), "Claude/claude_desktop_config.json");
}

export const claudeDesktop: Client = {
  id: "claude-desktop",
  title: "Claude Desktop",
  servers: (scan) => scan.entries({ file: claudeDesktopFile(scan.machine), scope: "user" }, ["mcpServers"], {}),
};
