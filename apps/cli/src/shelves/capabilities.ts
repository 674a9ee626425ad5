import type { Shelf } from "../shelf.ts";

export const capabilities: Shelf = {};
