import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { ensureTokens } from "@librarian/install/settings-file";
import { createServer, readOnly, type ServerOptions, watchTools } from "@librarian/mcp";
import { ActivityLog, logCalls } from "@librarian/mcp/activity";
import { readSchedule } from "@librarian/memory/dreams";
import { checkAccess, startService, type WebService } from "@librarian/web";
import { routes } from "@librarian/web/routes/index";
import type { Command } from "commander";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import { conversationsOf, dreamsOf } from "../conversations.ts";
import { FEATURES } from "../features/index.ts";
import { lastConversation } from "../hooks/last-conversation.ts";
import { serverOptions } from "../server-options.ts";
import { notesAt } from "../team.ts";
import { accessOf, describeMcpAccess, describeSchedule } from "../web-settings.ts";

export function addCommands(program: Command, cli: Cli): void {
  program
    .command("web")
    .description("serve the web UI and MCP over HTTP, and dream on a schedule")
    .option("--example", "open a scratch copy of the example bundle")
    .action((flags) => serveWeb(cli, flags));
}

/** `librarian web`: serves until the process is told to stop. */
async function serveWeb(cli: Cli, { example }: { example?: boolean }): Promise<never> {
  createTokens(cli);
  const app = example ? await exampleApp(cli) : cli.appOnExistingBundle({ resident: true });
  checkAccess(accessOf(app.settings));
  const { url } = await app.get(() => openService(app, cli.warn, example));
  const { AUTH_TOKEN, BUNDLE_ROOT, file } = app.settings;
  const schedule = readSchedule(app.settings);
  const link = AUTH_TOKEN ? `${url}/#token=${encodeURIComponent(AUTH_TOKEN)}` : url;
  const lines = [
    "Librarian is running. Ctrl-C stops it.",
    "",
    `  Open    ${link}`,
    `          ${AUTH_TOKEN ? "This link signs your browser in: keep it to yourself." : `Read-only. To edit and review, set AUTH_TOKEN in ${file}.`}`,
    `  MCP     ${url}/mcp`,
    `          ${describeMcpAccess(app.settings)}`,
    `  Bundle  ${BUNDLE_ROOT}${example ? " (a copy of the example, removed on exit)" : ""}`,
    `  Dreams  ${describeSchedule(schedule, app)}`,
  ];
  if (schedule.configurationError) cli.warn(`Warning: ${schedule.configurationError}`);
  cli.print({ url, link, bundle: BUNDLE_ROOT }, lines.join("\n"));
  return new Promise(() => {});
}

async function openService(app: App, report: (message: string) => void, example = false): Promise<WebService> {
  const { settings } = app;
  const memory = await app.memory();
  const options = httpServerOptions(app);
  const activity = new ActivityLog(settings.LIBRARIAN_HOME);
  const person = `human:${userInfo().username}`;
  const installRoot = app.installation.root;
  const featureRoutes = await Promise.all(FEATURES.flatMap((feature) => feature.routes?.(app) ?? []));
  const service = startService({
    access: accessOf(settings),
    port: settings.PORT,
    kb: memory.kb,
    dreams: await app.get(dreamsOf),
    person,
    createServer: (transport) => logCalls(createServer(options), activity, transport),
    watchTools: (notify) => watchTools(options, notify),
    routes: [
      ...featureRoutes,
      routes({
        memory,
        conversations: example ? undefined : await app.get(conversationsOf),
        lastTurnIn: (project) => lastConversation(app, { folder: app.cwd, project }),
        notes: () => notesAt(app, example ? undefined : app.cwd),
        activity,
        person,
        home: settings.LIBRARIAN_HOME,
        example,
        installRoot,
        uiFolder: join(installRoot, "dist/ui"),
      }),
    ],
    report,
  });
  options.onListed?.();
  return service;
}

/** Makes the tokens that are missing. A failure stops the start, since a service without them would be open. */
function createTokens(cli: Cli): void {
  const { LIBRARIAN_HOME, file } = cli.app().settings;
  const made = ensureTokens(LIBRARIAN_HOME, process.env);
  if (made.length > 0) cli.warn(`Stored a new ${made.join(" and ")} in ${file}.`);
}

/** The public server's options. With a blank `AUTH_TOKEN`, it has only the tools that read. */
function httpServerOptions(app: App): ServerOptions {
  const options = serverOptions(app);
  if (app.settings.AUTH_TOKEN) return options;
  const remedy = "A person can set AUTH_TOKEN and start it again, or connect you over stdio.";
  return { ...options, toolsets: options.toolsets.map((toolset) => readOnly(toolset, remedy)) };
}

/**
 * An app on a scratch copy of the example, with an empty scratch catalog. It schedules no dreams, which would spend the
 * user's tokens on a toy.
 */
async function exampleApp(cli: Cli): Promise<App> {
  const folder = mkdtempSync(join(tmpdir(), "librarian-example-"));
  const copy = join(folder, "example");
  const app = cli.app({
    resident: true,
    env: {
      BUNDLE_ROOT: copy,
      LIBRARIAN_CATALOG: join(folder, "catalog"),
      GIT_AUTOCOMMIT: "false",
      DREAM_INTERVAL: "off",
      LIBRARIAN_CONVERSATIONS: "false",
    },
  });
  app.catalogState = folder;
  await app.get(async () => ({ close: () => rmSync(folder, { recursive: true, force: true }) }));
  cpSync(join(app.installation.root, "examples/bundle"), copy, { recursive: true });
  return app;
}
