import type { Feature } from "../feature.ts";
import { books } from "./books.ts";
import { capabilities } from "./capabilities.ts";
import { dreams } from "./dreams.ts";
import { history } from "./history.ts";
import { install } from "./install.ts";
import { meaning } from "./meaning.ts";
import { memory } from "./memory.ts";
import { playbooks } from "./playbooks.ts";
import { stdio } from "./stdio.ts";

/** In the order in which their commands and tools are listed. */
export const FEATURES: Feature[] = [memory, history, stdio, dreams, playbooks, books, capabilities, meaning, install];
