import { styleText } from "node:util";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { lineForTerminal } from "@librarian/base/terminal-text";
import { plural } from "@librarian/base/text";
import {
  buildCheck,
  checkInstallation,
  handshakeChecks,
  hookChecks,
  liveCheck,
  privateStateCheck,
} from "@librarian/install";
import type { App } from "../app.ts";
import type { Cli } from "../cli.ts";
import type { Feature } from "../feature.ts";
import { FEATURES } from "../features/index.ts";
import { openInstallation, withTilde } from "./installation.ts";
import { preflightChecks } from "./preflight.ts";
import { serviceChecks } from "./service-checks.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

interface Flags {
  live?: boolean;
  preflight?: boolean;
  /** `true` stands for the address in the settings. */
  url?: string | true;
}

export async function doctor(cli: Cli, { live, preflight, url }: Flags): Promise<void> {
  if (url === undefined && !preflight) return checkEverything(cli, live);
  const app = cli.app({ lenient: true });
  // These checks read the settings, so they wait until those are right.
  if (app.settings.problems.length > 0) return report(cli, app, settingsChecks(app));
  if (url !== undefined) return report(cli, app, await serviceChecks(app, url === true ? undefined : url));
  report(cli, app, [...settingsChecks(app), buildCheck(app.installation.root), ...(await preflightChecks(app))]);
}

async function checkEverything(cli: Cli, live?: boolean): Promise<void> {
  const { app, installation } = await openInstallation(cli);
  const privateState = privateStateCheck(installation.home, app.settings.BUNDLE_ROOT);
  const checks = [...settingsChecks(app), buildCheck(app.installation.root), privateState];
  cli.progress("Starting both servers");
  checks.push(...(await handshakeChecks(installation)));
  checks.push(...checkInstallation(installation), ...(await hookChecks(installation)));
  cli.progress("Checking the bundle and the features");
  for (const feature of FEATURES) checks.push(...(await checksOf(feature, app)));
  if (live) {
    cli.progress("Waiting for a worker's answer");
    checks.push(await liveCheck(installation));
  }
  report(cli, app, checks);
}

function report(cli: Cli, app: App, checks: Check[]): void {
  const count = (status: Check["status"]) => checks.filter((check) => check.status === status).length;
  const total = `${plural(checks.length, "check")}: ${plural(count("fail"), "failure")}, ${plural(count("warn"), "warning")}.`;
  const ok = count("fail") === 0;
  cli.clearProgress();
  if (cli.json) cli.print({ ok, checks }, "");
  else console.log([...checks.map((check) => lineOf(check, app)), "", total].join("\n"));
  if (!ok) process.exitCode = 1;
}

function settingsChecks({ settings }: App): Check[] {
  const name = "Settings";
  if (settings.problems.length === 0) return [{ name, status: "ok", detail: "every value is valid" }];
  return settings.problems.map(({ message: problem }) => {
    const end = problem.search(/\. (?=Correct|Check)/);
    return { name, status: "fail", detail: problem.slice(0, end), remedy: problem.slice(end + 2) };
  });
}

/** One feature that cannot be checked must not hide what the others find. */
async function checksOf(feature: Feature, app: App): Promise<Check[]> {
  try {
    return (await feature.checks?.(app)) ?? [];
  } catch (error) {
    const remedy = "Correct any failure above, then run doctor again.";
    return [{ name: "A feature's checks", status: "fail", detail: messageOf(error), remedy }];
  }
}

function lineOf(check: Check, app: App): string {
  // The line is coloured, so its parts pass the terminal's gate here.
  const plain = (text: string) => lineForTerminal(withTilde(text, app));
  const status = styleText(COLOURS[check.status], check.status.padEnd(4), { stream: process.stdout });
  const remedy = check.status === "ok" ? "" : `\n      ${plain(check.remedy)}`;
  return `${status}  ${plain(`${check.name.replace(/^./, (first) => first.toUpperCase())}: ${check.detail}`)}${remedy}`;
}
