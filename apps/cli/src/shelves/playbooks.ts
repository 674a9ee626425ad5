import type { Shelf } from "../shelf.ts";

export const playbooks: Shelf = {};
