import type { Shelf } from "../shelf.ts";

export const dreams: Shelf = {};
