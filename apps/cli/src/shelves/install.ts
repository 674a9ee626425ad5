import type { Shelf } from "../shelf.ts";

export const install: Shelf = {};
