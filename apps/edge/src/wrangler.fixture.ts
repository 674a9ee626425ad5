import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../../test/support/command.ts";
import { needs } from "../../../test/support/needs.ts";
import { minimalEnv, repoRoot, scratch } from "../../../test/support/scratch.ts";

const TOOL = join(repoRoot, ".tools/wrangler");
const NODE = Bun.which("node");
const WRANGLER = [NODE, join(TOOL, "node_modules/wrangler/bin/wrangler.js")];

export const hasWrangler = needs(
  "wrangler",
  NODE !== null && existsSync(join(TOOL, "installed")),
  "install Node.js 20 or later, and run scripts/test-tools/wrangler.sh",
);

/** With these, wrangler calls nobody. The banner is what checks for an update. */
function offline() {
  return minimalEnv({
    TMPDIR: scratch(),
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
    NO_COLOR: "1",
  });
}

export function dryRun(project) {
  return run([...WRANGLER, "deploy", "--dry-run"], { env: offline(), cwd: project });
}

/** Runs a project in workerd on a free port, for `await using`. */
export async function startWorker(project) {
  const flags = ["--local", "--ip", "127.0.0.1", "--port", "0", "--inspector-port", "0"];
  const child = Bun.spawn([...WRANGLER, "dev", ...flags], { env: offline(), cwd: project, stderr: "pipe" });
  const errors = child.stderr.text();
  const ready = /Ready on (http:\S+)\s/;
  let output = "";
  for (const reader = child.stdout.getReader(); !ready.test(output); ) {
    const { value } = await reader.read();
    if (!value) throw new Error(`wrangler ended: ${output}${await errors}`);
    output += Buffer.from(value);
  }
  const stop = () => {
    child.kill();
    return child.exited;
  };
  return { url: ready.exec(output)[1], stop, [Symbol.asyncDispose]: stop };
}
