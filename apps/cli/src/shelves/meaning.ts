import type { Meaning } from "@librarian/search";
import type { Service } from "../app.ts";
import type { Shelf } from "../shelf.ts";

/** Search by meaning, where it is installed. */
export const meaningOf: Service<Meaning | undefined> = async () => undefined;

export const meaning: Shelf = {};
