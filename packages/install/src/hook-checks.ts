import { dirname, join } from "node:path";
import type { Check } from "@librarian/base/check";
import { messageOf } from "@librarian/base/errors";
import { plural } from "@librarian/base/text";
import { clientTitle } from "@librarian/clients";
import { HOOK_CLIENTS, type HookClient, hasClaudeCodePlugin, ourCodexHooks, readText } from "@librarian/clients/edit";
import { codexHookHashes } from "@librarian/harness/codex/hook-hashes";
import { TRUST_IN_CODEX } from "./components/hooks.ts";
import { currentHost, installedHarnesses, machineOf } from "./harnesses.ts";
import { type InstallRecord, readRecord } from "./install-record.ts";
import type { Installation } from "./types.ts";

/** The clients that can have hooks and do not, of those that are connected or `about` to be. */
export function clientsWithoutHooks(installation: Installation, about: string[] = []): HookClient[] {
  const record = readRecord(installation.home);
  const harnesses = installedHarnesses(installation);
  const isConnected = (client: HookClient) =>
    client === "hermes" || client === "omp"
      ? harnesses.includes(client)
      : client in record.clients || about.includes(client);
  return HOOK_CLIENTS.filter((client) => isConnected(client) && !record.hooks.includes(client));
}

/** What the components' own checks cannot say about hooks. It may start Codex, though no agent. */
export async function hookChecks(installation: Installation): Promise<Check[]> {
  let record: InstallRecord;
  try {
    record = readRecord(installation.home);
  } catch {
    // Another check reports the damaged record.
    return [];
  }
  const checks: Check[] = [];
  const without = clientsWithoutHooks(installation).map(clientTitle).join(", ");
  if (without) {
    checks.push({
      name: "Hooks",
      status: "ok",
      detail: `off in ${without}; \`librarian integrate --hooks\` adds them`,
    });
  }
  if (record.clients["claude-code"] && hasClaudeCodePlugin(machineOf(installation))) {
    checks.push({
      name: "Claude Code: plugin",
      status: "warn",
      detail: "the plugin and integrate both connect Librarian, so its tools may be listed twice",
      remedy:
        "Run `claude plugin uninstall librarian@librarian`, or `librarian integrate --remove --client claude-code`.",
    });
  }
  const codexFiles = record.hooks.includes("codex") ? (record.clients.codex ?? []) : [];
  for (const file of codexFiles) checks.push(...(await codexTrustChecks(installation, dirname(file))));
  return checks;
}

async function codexTrustChecks(installation: Installation, folder: string): Promise<Check[]> {
  const name = "Codex: trust in the hooks";
  const file = join(folder, "hooks.json");
  try {
    const hooks = ourCodexHooks(folder);
    if (hooks.length === 0) return [];
    const hasTrust = hooks.some(({ trustedHash }) => trustedHash);
    const hashes = hasTrust ? await codexHookHashes(currentHost(installation), readText(file) ?? "") : undefined;
    const skipped = hooks.filter(
      ({ place, trustedHash, enabled }) => !enabled || !trustedHash || trustedHash !== hashes?.get(place),
    );
    if (skipped.length === 0) return [{ name, status: "ok", detail: `Codex trusts all ${hooks.length} in ${file}` }];
    const detail = `Codex skips ${plural(skipped.length, "hook")} of Librarian's in ${file}`;
    return [{ name, status: "warn", detail, remedy: TRUST_IN_CODEX }];
  } catch (error) {
    return [{ name, status: "warn", detail: `cannot be checked: ${messageOf(error)}`, remedy: TRUST_IN_CODEX }];
  }
}
