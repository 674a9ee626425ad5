import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { backendTitles } from "@librarian/harness/backends";
import { storedSettings } from "@librarian/install/settings-file";
import { readSchedule, type Schedule } from "@librarian/memory/dreams";
import { type Access, checkAccess, isExposed } from "@librarian/web";
import type { App } from "./app.ts";
import type { Settings } from "./settings.ts";

/** What would keep the service from starting, or dreams from running. */
export function webChecks(app: App): Check[] {
  const access = accessOf(app.settings);
  const schedule = readSchedule(app.settings);
  const remedy = `Correct it in the environment or in ${app.settings.file}.`;
  const dreams: Check = schedule.configurationError
    ? { name: "dreams", status: "warn", detail: schedule.configurationError, remedy }
    : { name: "dreams", status: "ok", detail: `in the web service, ${describeSchedule(schedule, app)}` };
  try {
    checkAccess(access);
  } catch (error) {
    return [{ name: "web service", status: "fail", detail: messageOf(error), remedy }, dreams];
  }
  if (hasBlankAuthToken(app.settings)) {
    const detail = "AUTH_TOKEN is blank, so every account on this machine can read the memory while the service runs";
    const remedy = `Remove the blank AUTH_TOKEN from the environment or ${app.settings.file}, and a new one is made.`;
    return [{ name: "web service", status: "warn", detail, remedy }, dreams];
  }
  const reach = isExposed(access) ? "open to other machines, with tokens" : "for this machine only, with tokens";
  return [{ name: "web service", status: "ok", detail: `port ${app.settings.PORT}, ${reach}` }, dreams];
}

export function accessOf({ HOST, AUTH_TOKEN, MCP_TOKEN, LIBRARIAN_ALLOWED_HOSTS }: Settings): Access {
  return { host: HOST, authToken: AUTH_TOKEN, mcpToken: MCP_TOKEN, allowedHosts: LIBRARIAN_ALLOWED_HOSTS };
}

export function describeMcpAccess({ AUTH_TOKEN, MCP_TOKEN }: Settings): string {
  if (MCP_TOKEN) return "Send MCP_TOKEN as a bearer token: `librarian integrate --print` shows how.";
  return AUTH_TOKEN ? "Off, because MCP_TOKEN is blank." : "Read-only.";
}

/** Whether a person has set `AUTH_TOKEN` blank. One that is merely missing is made when the service starts. */
function hasBlankAuthToken({ AUTH_TOKEN, LIBRARIAN_HOME }: Settings): boolean {
  return !AUTH_TOKEN && (process.env.AUTH_TOKEN ?? storedSettings(LIBRARIAN_HOME).AUTH_TOKEN)?.trim() === "";
}

export function describeSchedule({ enabled, interval, startDelay, configurationError }: Schedule, app: App): string {
  if (!enabled) return "not scheduled";
  if (!app.backend()) return `waiting for a harness (install ${backendTitles("or")}, then run \`librarian setup\`)`;
  return configurationError ? "scheduled" : `checked every ${interval}, first after ${startDelay}`;
}
