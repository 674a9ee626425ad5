import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { capabilityPreflight } from "@librarian/capabilities";
import { ActivityLog } from "@librarian/mcp/activity";
import { checkPort } from "@librarian/web";
import type { App } from "../app.ts";
import { capabilitiesOf } from "../features/capabilities.ts";
import { webChecks } from "../web-settings.ts";

/** What `librarian web` needs, checked before it starts. It writes nothing and contacts no server. */
export async function preflightChecks(app: App): Promise<Check[]> {
  const { BUNDLE_ROOT, LIBRARIAN_HOME } = app.settings;
  return [
    ...webChecks(app),
    await portCheck(app),
    writeCheck("Bundle", BUNDLE_ROOT, "folder"),
    writeCheck("Activity log", new ActivityLog(LIBRARIAN_HOME).file, "file"),
    ...capabilityPreflight(await app.get(capabilitiesOf)),
  ];
}

async function portCheck({ settings: { HOST, PORT } }: App): Promise<Check> {
  const name = "Port";
  try {
    await checkPort(HOST, PORT);
    return { name, status: "ok", detail: `${PORT} on ${HOST} is free` };
  } catch (error) {
    return { name, status: "fail", detail: "the service could not listen", remedy: messageOf(error) };
  }
}

/** Whether a path can be written or, if it is missing, created. */
function writeCheck(name: string, path: string, kind: "file" | "folder"): Check {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const needed = nearest === path ? kind : "folder";
  const found = statSync(nearest).isDirectory() ? "folder" : "file";
  if (found !== needed) {
    return { name, status: "fail", detail: `${nearest} is not a ${needed}`, remedy: "Move it away." };
  }
  try {
    accessSync(nearest, constants.W_OK);
    return { name, status: "ok", detail: `${path} can be written` };
  } catch {
    const remedy = "Give your account the right to write there.";
    return { name, status: "fail", detail: `${nearest} cannot be written`, remedy };
  }
}
