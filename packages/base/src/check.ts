/** One finding of `librarian doctor`. A warning or a failure names its remedy. */
export type Check =
  | { name: string; status: "ok"; detail: string }
  | { name: string; status: "warn" | "fail"; detail: string; remedy: string };
