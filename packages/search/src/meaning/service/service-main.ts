// The program that `ServiceClient` starts. Its argument is the folder in which the model is installed.
import { serveModel } from "./service.ts";

serveModel(process.argv[2] ?? "").then(() => process.exit());
