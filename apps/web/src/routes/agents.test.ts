import { expect, test } from "bun:test";
import { StateStore } from "@librarian/base/state-store";
import { KnowledgeBase } from "@librarian/bundle";
import { z } from "zod";
import { scratch } from "../../../../test/support/scratch.ts";
import { agentRoutes } from "./agents.ts";

test("a muted project is shown with no brief, and another keeps its own", async () => {
  const home = scratch();
  const kb = new KnowledgeBase({ root: scratch({ "a.md": "---\ntype: Fact\npinned: true\n---\nUse tabs.\n" }) });
  await using _ = { [Symbol.asyncDispose]: () => kb.close() };
  await new StateStore(home, { name: "muted", version: 1, schema: z.any(), empty: [] }).update(() => ["red/api"]);
  const routes = agentRoutes(kb, home);
  const brief = async (project) => (await routes.request(`/api/brief?project=${project}`)).json();
  expect(await brief("Red/API")).toEqual({ muted: true, text: "" });
  expect(await brief("blue/api")).toEqual({ muted: false, text: expect.stringContaining("Use tabs.") });
});
