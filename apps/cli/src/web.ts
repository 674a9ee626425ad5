import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { backendTitles } from "@librarian/harness/backends";
import { ensureSettingsFile } from "@librarian/install/settings-file";
import { createServer, watchTools } from "@librarian/mcp";
import { ActivityLog, logCalls } from "@librarian/mcp/activity";
import { Dreams, readSchedule, type Schedule } from "@librarian/memory/dreams";
import { type Access, checkAccess, isExposed, startService, type WebService } from "@librarian/web";
import { routes } from "@librarian/web/routes/index";
import type { App } from "./app.ts";
import type { Cli } from "./cli.ts";
import { serverOptions } from "./serve.ts";
import type { Settings } from "./settings.ts";

/** `librarian web`: serves until the process is told to stop. */
export async function serveWeb(cli: Cli, { example }: { example?: boolean }): Promise<never> {
  createSettings(cli);
  const app = example ? await exampleApp(cli) : cli.app({ resident: true });
  checkAccess(accessOf(app.settings));
  const { url } = await app.get(() => openService(app, cli));
  const { AUTH_TOKEN, BUNDLE_ROOT, file } = app.settings;
  const schedule = readSchedule(app.settings);
  const link = AUTH_TOKEN ? `${url}/#token=${encodeURIComponent(AUTH_TOKEN)}` : url;
  const lines = [
    "Librarian is running. Ctrl-C stops it.",
    "",
    `  Open    ${link}`,
    `          ${AUTH_TOKEN ? "This link signs your browser in: keep it to yourself." : `Read-only. To edit and review, set AUTH_TOKEN in ${file}.`}`,
    `  MCP     ${url}/mcp`,
    `  Bundle  ${BUNDLE_ROOT}${example ? " (a copy of the example, removed on exit)" : ""}`,
    `  Dreams  ${describe(schedule, app)}`,
  ];
  if (schedule.configurationError) console.error(`Warning: ${schedule.configurationError}`);
  cli.print({ url, link, bundle: BUNDLE_ROOT }, lines.join("\n"));
  return new Promise(() => {});
}

/** What would keep the service from starting, or dreams from running. */
export function webChecks(app: App): Check[] {
  const access = accessOf(app.settings);
  const schedule = readSchedule(app.settings);
  const remedy = `Correct it in the environment or in ${app.settings.file}.`;
  const dreams: Check = schedule.configurationError
    ? { name: "dreams", status: "warn", detail: schedule.configurationError, remedy }
    : { name: "dreams", status: "ok", detail: `in the web service, ${describe(schedule, app)}` };
  try {
    checkAccess(access);
  } catch (error) {
    return [{ name: "web service", status: "fail", detail: messageOf(error), remedy }, dreams];
  }
  const reach = isExposed(access) ? "open to other machines, with tokens" : "for this machine only";
  return [{ name: "web service", status: "ok", detail: `port ${app.settings.PORT}, ${reach}` }, dreams];
}

async function openService(app: App, cli: Cli): Promise<WebService> {
  const { settings } = app;
  const memory = await app.memory();
  const options = serverOptions(app, cli.features);
  const activity = new ActivityLog(settings.LIBRARIAN_HOME);
  const person = `human:${userInfo().username}`;
  const installRoot = app.installation.root;
  const featureRoutes = await Promise.all(cli.features.flatMap((feature) => feature.routes?.(app) ?? []));
  const service = startService({
    access: accessOf(settings),
    port: settings.PORT,
    kb: memory.kb,
    dreams: new Dreams(memory, { schedule: readSchedule(settings), insights: settings.DREAM_INSIGHTS }),
    person,
    createServer: (transport) => logCalls(createServer(options), activity, transport),
    watchTools: (notify) => watchTools(options, notify),
    routes: [
      ...featureRoutes,
      routes({ memory, activity, person, installRoot, uiFolder: join(installRoot, "dist/ui") }),
    ],
    report: console.error,
  });
  options.onListed?.();
  return service;
}

/** The first start makes a token. `AUTH_TOKEN` in the environment, even a blank one, is the user's own choice. */
function createSettings(cli: Cli): void {
  if ("AUTH_TOKEN" in process.env) return;
  const { LIBRARIAN_HOME, file } = cli.app().settings;
  try {
    if (ensureSettingsFile(LIBRARIAN_HOME)) console.error(`Created ${file} with a new AUTH_TOKEN.`);
  } catch (error) {
    console.error(`Warning: ${messageOf(error)}`);
  }
}

/** An app on a scratch copy of the example. It schedules no dreams, which would spend the user's tokens on a toy. */
async function exampleApp(cli: Cli): Promise<App> {
  const copy = mkdtempSync(join(tmpdir(), "librarian-example-"));
  const app = cli.app({ resident: true, env: { BUNDLE_ROOT: copy, GIT_AUTOCOMMIT: "false", DREAM_INTERVAL: "off" } });
  await app.get(async () => ({ close: () => rmSync(copy, { recursive: true, force: true }) }));
  cpSync(join(app.installation.root, "examples/bundle"), copy, { recursive: true });
  return app;
}

function accessOf({ HOST, AUTH_TOKEN, MCP_TOKEN, LIBRARIAN_ALLOWED_HOSTS }: Settings): Access {
  return { host: HOST, authToken: AUTH_TOKEN, mcpToken: MCP_TOKEN, allowedHosts: LIBRARIAN_ALLOWED_HOSTS };
}

function describe({ enabled, interval, startDelay, configurationError }: Schedule, app: App): string {
  if (!enabled) return "not scheduled";
  if (!app.backend()) return `waiting for a harness (install ${backendTitles("or")}, then run \`librarian setup\`)`;
  return configurationError ? "scheduled" : `checked every ${interval}, first after ${startDelay}`;
}
