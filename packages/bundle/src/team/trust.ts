import { StateStore } from "@librarian/base/state-store";
import * as z from "zod";
import type { Checkout } from "../types.ts";

/** The project that each trusted clone held, by its Git folder. So its worktrees share the yes, and no later clone there does. */
function store(home: string): StateStore<Record<string, string>> {
  const schema = z.record(z.string(), z.string());
  return new StateStore(home, { name: "trusted-repositories", version: 1, schema, empty: {} });
}

/** Whether a person has said that hooks may give this clone's notes and docs to conversations. */
export function isTrusted(home: string, { clone, project }: Checkout): boolean {
  return store(home).read()[clone] === project;
}

export async function setTrusted(home: string, { clone, project }: Checkout, trusted: boolean): Promise<void> {
  await store(home).update(({ [clone]: _, ...others }) => (trusted ? { ...others, [clone]: project } : others));
}
