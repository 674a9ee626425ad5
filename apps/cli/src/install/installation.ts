import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadAllBackends } from "@librarian/harness";
import { type Installation, stableBunPath } from "@librarian/install";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import type { Env } from "../settings.ts";

/** The app, even on bad settings, and the installation as the install package sees it. `env` wins over the settings. */
export async function openInstallation(cli: Cli, env: Env = {}): Promise<{ app: App; installation: Installation }> {
  const stored = cli.app({ lenient: true }).settings.BUN_COMMAND;
  const BUN_COMMAND = stored && existsSync(stored) ? stored : stableBunPath(process.execPath, process.env.PATH);
  const app = cli.app({ lenient: true, env: { ...env, BUN_COMMAND } });
  const { settings } = app;
  const { command, args } = app.installation.built("librarian");
  return {
    app,
    installation: {
      home: settings.LIBRARIAN_HOME,
      host: settings,
      shell: process.env,
      platform: process.platform,
      launcher: join(app.installation.root, "scripts/librarian"),
      server: { command, args: [...args, "mcp"] },
      relay: app.installation.built("okf-relay"),
      createAdapter: await loadAllBackends(),
      isolatedProfiles: settings.LIBRARIAN_ISOLATED_PROFILES ?? [],
    },
  };
}

/** A text with the home folder as `~`. */
export function withTilde(text: string, { settings }: App): string {
  if (settings.HOME === "/") return text;
  return text.replace(new RegExp(`(?<=^|[\\s(])${RegExp.escape(settings.HOME)}(?=/)`, "g"), "~");
}
