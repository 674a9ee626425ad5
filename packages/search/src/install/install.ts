import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "@librarian/base/errors";
import { tryLock } from "@librarian/base/lock";
import { privateRoot, writePrivately } from "@librarian/base/private-files";
import { clip, oneLine } from "@librarian/base/text";
import { type EmbeddingSettings, installPaths, MODEL_FORMAT, type Model } from "../meaning/model.ts";
import { stopServices } from "../meaning/service/address.ts";
import { removeVectors } from "../meaning/vector-store.ts";
import { measureModel } from "./measure-model.ts";
import { copyModelFiles } from "./model-files.ts";
import { DEFAULT_MODEL, type HubOptions, modelSource } from "./model-source.ts";
import { hasRuntime, installRuntime } from "./runtime.ts";

export interface InstallOptions extends HubOptions, Partial<EmbeddingSettings> {
  /** Where the runtime and the model go. Librarian owns all that is in it. */
  folder: string;
  /** A Hugging Face name, or a folder that holds a model. */
  model?: string;
  /** For Bun's package installer: HOME, PATH, and any registry, proxy and certificate settings. */
  environment: Record<string, string | undefined>;
  /** Called as each step begins. */
  onStep?: (step: string) => void;
}

/** Installs the runtime and a model. The model is tried first: if anything fails, the one installed before stays. */
export async function installEmbeddings(options: InstallOptions): Promise<Model> {
  const { folder, environment, onStep } = options;
  const source = modelSource(options.model ?? DEFAULT_MODEL, options);
  const paths = installPaths(folder);
  const staging = join(folder, "staging");
  const staged = join(staging, "model");
  using _lock = lockFolder(folder);
  remove(staging);
  privateRoot(staging);
  try {
    onStep?.(`Fetching ${source.name}`);
    const settings = await copyModelFiles(source, staged, options);
    const measure = () => measureModel({ runtime: paths.runtime, model: staged }, settings);
    // A runtime that is there but fails may be damaged, so it is installed again before the failure is reported.
    let measured = hasRuntime(paths.runtime) ? await measure().catch(ignoreRuntimeError) : undefined;
    if (!measured) {
      onStep?.("Installing the runtime");
      await installRuntime(paths.runtime, staging, environment);
      measured = await measure();
    }
    const model: Model = { format: MODEL_FORMAT, name: source.name, ...settings, ...measured };
    const modelFolder = paths.model(model.id);
    // File by file, because vectors may be kept in this model's folder.
    privateRoot(modelFolder);
    for (const file of readdirSync(staged)) renameSync(join(staged, file), join(modelFolder, file));
    writePrivately(paths.record, `${JSON.stringify(model, null, 2)}\n`);
    stopServices(modelFolder);
    for (const old of modelFolders(folder)) if (old !== modelFolder) remove(old);
    return model;
  } catch (error) {
    if (error instanceof UserError) throw error;
    const reason = clip(oneLine(messageOf(error)), 300);
    throw new UserError(`${source.name} could not be installed: ${reason}. The model in use has not changed.`);
  } finally {
    remove(staging);
  }
}

/** Removes the runtime, the model, and the vectors in `cache`. Says whether there was anything to remove. */
export function removeEmbeddings({ folder, cache }: { folder: string; cache?: string }): boolean {
  if (cache && existsSync(cache)) removeVectors(cache);
  if (!existsSync(folder)) return false;
  using _lock = lockFolder(folder);
  const { record, runtime } = installPaths(folder);
  const present = [record, runtime, join(folder, "staging"), ...modelFolders(folder)].filter(existsSync);
  present.forEach(remove);
  return present.length > 0;
}

/** Swallows an error that a damaged runtime may have caused, and throws any other. */
function ignoreRuntimeError(error: unknown): undefined {
  if (!/node_modules|Cannot find (?:module|package)|process ended/.test(messageOf(error))) throw error;
  return undefined;
}

function lockFolder(folder: string): Disposable {
  const release = tryLock(join(folder, "install.lock"));
  if (release) return { [Symbol.dispose]: release };
  throw new UserError("Another `librarian embeddings install` is running. Wait for it to finish.", "conflict");
}

function modelFolders(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => /^model-[0-9a-f]{16}$/.test(name))
    .map((name) => join(folder, name));
}

function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}
