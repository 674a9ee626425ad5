import { localDay } from "@librarian/base/day";
import * as z from "zod";
import { Cache } from "../cache.ts";
import { nameKey } from "../names.ts";

const record = z.object({ version: z.literal(1), why: z.string(), on: z.string(), self: z.boolean().optional() });

/** Why each server's last probe gave no list. That is true of this machine only, so it stays out of the bundle's files. */
export class ProbeFailures {
  private readonly cache: Cache;

  constructor(bundle: { readonly root: string }) {
    this.cache = new Cache(bundle, "probes");
  }

  of(server: string): z.infer<typeof record> | undefined {
    return this.cache.read(nameKey(server), record);
  }

  record(server: string, why: string, at: Date): void {
    this.cache.write(nameKey(server), { version: 1, why, on: localDay(at) });
  }

  /** The entry turned out to be Librarian under another name. */
  markSelf(server: string): void {
    this.cache.write(nameKey(server), { version: 1, why: "", on: "", self: true });
  }

  clear(server: string): void {
    this.cache.remove(nameKey(server));
  }
}
