import type { Feature } from "../feature.ts";
import { books } from "./books.ts";
import { capabilities } from "./capabilities.ts";
import { meaning } from "./meaning.ts";
import { memory } from "./memory.ts";
import { playbooks } from "./playbooks.ts";
import { web } from "./web.ts";

/** In the order in which their tools and checks are listed. */
export const FEATURES: Feature[] = [memory, web, playbooks, books, capabilities, meaning];
