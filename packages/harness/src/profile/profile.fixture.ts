import { loadAllBackends } from "../load.ts";
import { writeProfile } from "./files.ts";

const createAdapter = await loadAllBackends();

export const workerLogin = (options) => createAdapter(options).login();
export const workerProfileFiles = (options) => createAdapter(options).plan().files;
/** Brings the worker profile up to date, and returns the paths that had to change. */
export const ensureWorkerProfile = (options) => writeProfile(workerProfileFiles(options));
