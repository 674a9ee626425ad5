import { UserError } from "@librarian/base/errors";
import { redact } from "@librarian/base/secrets/redact";
import { lineForTerminal } from "@librarian/base/terminal-text";
import type { Cli } from "./cli.ts";

export const KEEP_SECRETS = ["--keep-secrets", "store what looks like a key or a password as it is"] as const;

/** Asks a person at a terminal whether what looks like a secret in their text is to be stored. Otherwise it is not. */
export async function askToKeepSecrets(cli: Cli, typed: string, before?: string): Promise<boolean> {
  const { found } = redact(typed, before);
  if (found.length === 0 || cli.json || !process.stdin.isTTY || !process.stdout.isTTY) return false;
  const { isCancel, select } = await import("@clack/prompts");
  const keep = await select({
    message: lineForTerminal(`This looks like a secret: ${found.join(", ")}`),
    options: [
      { value: false, label: "Redact it" },
      { value: true, label: "Store it as I typed it", hint: "models see a mask" },
    ],
  });
  if (isCancel(keep)) throw new UserError("Nothing was saved.");
  return keep;
}
