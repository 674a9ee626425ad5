export { installedModel, type Model } from "../meaning/model.ts";
export { checkEmbeddings } from "./checks.ts";
export { type InstallOptions, installEmbeddings, removeEmbeddings } from "./install.ts";
export { DEFAULT_MODEL } from "./model-source.ts";
