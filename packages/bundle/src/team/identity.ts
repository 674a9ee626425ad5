import { oneLine } from "@librarian/base/text";
import type { KnowledgeBase } from "../knowledge-base.ts";

/** Who Git says works in a checkout: their email, else their name. */
export async function gitIdentity({ git }: KnowledgeBase): Promise<string | undefined> {
  const identity = (await git.ask(["config", "user.email"])) || (await git.ask(["config", "user.name"]));
  return identity ? oneLine(identity) : undefined;
}

/** A person's `actor` for a team's note. Their login name never reaches the checkout. */
export async function teamPerson(kb: KnowledgeBase): Promise<string> {
  return `human:${(await gitIdentity(kb)) ?? "unknown"}`;
}

/** An agent's `actor` for a team's note, which says whose agent it is: `librarian/0.1.0 (ada@example.com)`. */
export async function teamActor(kb: KnowledgeBase, actor: string): Promise<string> {
  const identity = await gitIdentity(kb);
  return identity ? `${actor} (${identity})` : actor;
}
