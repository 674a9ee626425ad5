import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const repoRoot = join(import.meta.dir, "../..");

/** An environment with nothing of the developer's: a scratch HOME and a short PATH. */
export function environment(home: string, extra: Record<string, string> = {}): Record<string, string> {
  return { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, LANG: "C.UTF-8", ...extra };
}

/** Runs a command to its end and returns its output. It throws when the command fails or takes longer than `timeout` ms. */
export async function run(
  command: string[],
  options: { cwd?: string; env?: Record<string, string>; timeout?: number } = {},
): Promise<string> {
  const child = Bun.spawn(command, {
    ...options,
    killSignal: "SIGKILL",
    stdin: "ignore",
    stdout: "pipe",
    stderr: "pipe",
  });
  const [output, errors, code] = await Promise.all([
    new Response(child.stdout).text(),
    new Response(child.stderr).text(),
    child.exited,
  ]);
  if (options.timeout && child.signalCode === "SIGKILL") throw new Error(`took more than ${options.timeout / 1000} s`);
  if (code !== 0) throw new Error(`\`${command.join(" ")}\` failed: ${(errors || output).trim().slice(-400)}`);
  return output.trim();
}

/** Where a peer is installed. */
export function peerFolder(name: string): string {
  return join(repoRoot, ".tools/peers", name);
}

/** Calls `install` in an empty folder, unless that version is already there. */
export async function installOnce(folder: string, version: string, install: () => Promise<unknown>): Promise<void> {
  const stamp = join(folder, "installed");
  // A Python environment holds its own path, so one that was moved is installed again.
  const wanted = `${version} ${folder}\n`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error(`Installing ${version} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await install();
  writeFileSync(stamp, wanted);
}

/** Installs an npm package without running its scripts, which would fetch and compile model runtimes. */
export function installPackage(folder: string, name: string, version: string): Promise<void> {
  return installOnce(folder, `${name}@${version}`, () => {
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
    return run([process.execPath, "install", "--ignore-scripts"], { cwd: folder });
  });
}
