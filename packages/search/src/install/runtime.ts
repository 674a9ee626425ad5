import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@librarian/base/errors";
import { clip, oneLine } from "@librarian/base/text";

// Later releases of ONNX Runtime have no build for Intel Macs, and carry a telemetry client on Linux.
const PACKAGES = { "@huggingface/tokenizers": "0.2.0", "onnxruntime-node": "1.23.2" };
const MANIFEST = JSON.stringify({ private: true, dependencies: PACKAGES });

const binariesFolder = (runtime: string): string => join(runtime, "node_modules/onnxruntime-node/bin/napi-v6");

/** Whether the runtime is installed, at the versions that this release uses. */
export function hasRuntime(runtime: string): boolean {
  const manifest = join(runtime, "package.json");
  const parts = [
    join(binariesFolder(runtime), process.platform, process.arch),
    join(runtime, "node_modules/@huggingface"),
  ];
  return [manifest, ...parts].every(existsSync) && readFileSync(manifest, "utf8") === MANIFEST;
}

/** Installs the runtime's packages in `staging`, then moves them to `runtime`. `environment` chooses Bun's registry. */
export async function installRuntime(
  runtime: string,
  staging: string,
  environment: Record<string, string | undefined>,
): Promise<void> {
  const project = join(staging, "runtime");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), MANIFEST);
  // Bun's own cache would keep every platform's binaries, 250 MB, for good.
  const flags = ["--ignore-scripts", "--no-progress", "--linker=hoisted", `--cache-dir=${join(staging, "cache")}`];
  const { execa } = await import("execa");
  const { failed, stderr, shortMessage } = await execa(process.execPath, ["install", ...flags], {
    cwd: project,
    env: { ...environment, BUN_INSTALL_CACHE_DIR: join(staging, "cache") },
    extendEnv: false,
    stdin: "ignore",
    stdout: "ignore",
    reject: false,
  });
  if (failed) {
    const output = stderr || shortMessage || "";
    const errorStart = Math.max(0, output.indexOf("error"));
    const reason = clip(oneLine(output.slice(errorStart)), 300);
    throw new UserError(`The embedding runtime could not be installed (${reason}). Check the network and try again.`);
  }
  if (!hasRuntime(project)) {
    throw new UserError(`ONNX Runtime has no build for ${process.platform} ${process.arch}. Search works by words.`);
  }
  keepOnly(binariesFolder(project), process.platform);
  keepOnly(join(binariesFolder(project), process.platform), process.arch);
  rmSync(runtime, { recursive: true, force: true });
  renameSync(project, runtime);
}

function keepOnly(folder: string, kept: string): void {
  for (const name of readdirSync(folder)) if (name !== kept) rmSync(join(folder, name), { recursive: true });
}
