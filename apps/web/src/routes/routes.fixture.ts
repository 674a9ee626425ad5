import { KnowledgeBase } from "@librarian/bundle";
import { ActivityLog } from "@librarian/mcp/activity";
import { openMemory } from "@librarian/memory";
import { scratch } from "../../../../test/support/scratch.ts";
import { createApp } from "../app.ts";
import { routes } from "./index.ts";

const SIGNED_IN = { authorization: "Bearer token" };

/**
 * The routes behind the service's guards, on a bundle of `files`, with no harness. For `await using`.
 * `get` and `post` are signed in, and give {status, body}. `request` gives the whole response.
 */
export function openRoutes(files = {}) {
  const kb = new KnowledgeBase({ root: scratch(files), watch: true });
  const activity = new ActivityLog(scratch());
  const memory = openMemory({ kb, actor: "librarian/test", maxWorkers: 1, home: scratch(), backgroundTurns: 50 });
  const uiFolder = scratch({ "index.html": "<p>app</p>", "assets/app-1.js": "" });
  const mounted = routes({
    memory,
    activity,
    person: "human:you",
    home: scratch(),
    installRoot: "/opt/librarian",
    uiFolder,
  });
  const app = createApp({ access: { host: "127.0.0.1", authToken: "token" }, routes: [mounted] });
  const call = async (path, init) => {
    const response = await app.request(`/api${path}`, init);
    return { status: response.status, body: await response.json() };
  };
  return {
    kb,
    request: (path) => app.request(path, { headers: SIGNED_IN }),
    activity,
    get: (path, headers = SIGNED_IN) => call(path, { headers }),
    post: (path, body, headers = SIGNED_IN) => call(path, { method: "POST", headers, body: JSON.stringify(body) }),
    [Symbol.asyncDispose]: () => kb.close(),
  };
}
