import { useState } from "preact/hooks";
import type { ReviewFile, ReviewPage } from "../../../src/dreams/review-types.ts";

/** The groups of a pending proposal that are ticked, on all of its pages. A blocked group never is. */
export interface Selection {
  fileCount: number;
  has(file: Pick<ReviewFile, "group">): boolean;
  toggle(file: ReviewFile): void;
  setAll(ticked: boolean): void;
  /** The ticked groups as the routes take them. */
  request: { paths: string[] } | { except: string[] };
}

export function useSelection({ editCount, stale, blockedGroups, blockedCount }: ReviewPage): Selection {
  // Either all groups are ticked or none, apart from the exceptions. Each of those is known by one of its files.
  const [{ all, exceptions }, set] = useState({ all: true, exceptions: [] as ReviewFile[] });
  const blocked = new Set(blockedGroups);
  const open = exceptions.filter(({ group }) => !blocked.has(group));
  const paths = open.map(({ path }) => path);
  const size = open.reduce((sum, { groupSize }) => sum + groupSize, 0);
  const isException = (group: string): boolean => exceptions.some((file) => file.group === group);
  return {
    fileCount: all ? editCount - blockedCount - size : size,
    has: ({ group }) => !blocked.has(group) && all !== isException(group),
    toggle(file) {
      const others = exceptions.filter(({ group }) => group !== file.group);
      set({ all, exceptions: isException(file.group) ? others : [...others, file] });
    },
    setAll: (ticked) => set({ all: ticked, exceptions: [] }),
    request: all ? { except: [...paths, ...stale] } : { paths },
  };
}
