import { KnowledgeBase } from "@librarian/bundle";
import { ActivityLog } from "@librarian/mcp/activity";
import { openMemory } from "@librarian/memory";
import { scratch } from "../../../../test/support/scratch.ts";
import { createApp } from "../app.ts";
import { routes } from "./index.ts";

/**
 * The routes behind the service's guards, on a bundle of `files`, with no harness. For `await using`.
 * `get` is anonymous and `post` is signed in. Both give {status, body}.
 */
export function openRoutes(files = {}) {
  const kb = new KnowledgeBase({ root: scratch(files), watch: true });
  const activity = new ActivityLog(scratch());
  const memory = openMemory({ kb, actor: "librarian/test", maxWorkers: 1 });
  const uiFolder = scratch({ "index.html": "<p>app</p>", "assets/app-1.js": "" });
  const mounted = routes({ memory, activity, person: "human:you", installRoot: "/opt/librarian", uiFolder });
  const app = createApp({ access: { host: "127.0.0.1", authToken: "token" }, routes: [mounted] });
  const call = async (path, init) => {
    const response = await app.request(`/api${path}`, init);
    return { status: response.status, body: await response.json() };
  };
  return {
    kb,
    app,
    activity,
    get: (path, headers = {}) => call(path, { headers }),
    post: (path, body, headers = { authorization: "Bearer token" }) =>
      call(path, { method: "POST", headers, body: JSON.stringify(body) }),
    [Symbol.asyncDispose]: () => kb.close(),
  };
}
