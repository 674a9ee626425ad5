import type { View } from "../kit/index.ts";

export const views: View[] = [];
