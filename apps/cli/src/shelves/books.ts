import type { Shelf } from "../shelf.ts";

export const books: Shelf = {};
