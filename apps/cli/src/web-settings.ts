import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { backendTitles } from "@librarian/harness/backends";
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
  const reach = isExposed(access) ? "open to other machines, with tokens" : "for this machine only";
  return [{ name: "web service", status: "ok", detail: `port ${app.settings.PORT}, ${reach}` }, dreams];
}

export function accessOf({ HOST, AUTH_TOKEN, MCP_TOKEN, LIBRARIAN_ALLOWED_HOSTS }: Settings): Access {
  return { host: HOST, authToken: AUTH_TOKEN, mcpToken: MCP_TOKEN, allowedHosts: LIBRARIAN_ALLOWED_HOSTS };
}

export function describeSchedule({ enabled, interval, startDelay, configurationError }: Schedule, app: App): string {
  if (!enabled) return "not scheduled";
  if (!app.backend()) return `waiting for a harness (install ${backendTitles("or")}, then run \`librarian setup\`)`;
  return configurationError ? "scheduled" : `checked every ${interval}, first after ${startDelay}`;
}
