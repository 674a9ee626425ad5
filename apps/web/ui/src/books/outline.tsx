import { useEffect, useRef } from "preact/hooks";
import type { Contents } from "../../../src/routes/books.ts";
import { Box } from "../kit/index.ts";
import { bookHref } from "./hits.tsx";

type Entries = Contents["outline"];

/** The top-level entries, opened down to the one that holds the page. */
export function Outline({ id, outline, page }: { id: string; outline: Entries; page: number }) {
  const list = useRef<HTMLElement>(null);
  useEffect(() => {
    const current = [...(list.current?.querySelectorAll<HTMLElement>("[aria-current]") ?? [])].at(-1);
    list.current?.scrollTo({ top: (current?.offsetTop ?? 0) - list.current.clientHeight / 2 });
  }, [page]);

  const branch = (entries: Entries, level: number) => {
    const own = entries.filter((entry) => entry.level <= level);
    const current = own.findLast((entry) => entry.page <= page);
    const after = current ? entries.slice(entries.indexOf(current) + 1) : [];
    const end = after.findIndex((entry) => entry.level <= level);
    const below = end < 0 ? after : after.slice(0, end);
    return (
      <ul>
        {own.map((entry, index) => (
          <li key={index}>
            <a
              href={`${bookHref(id, entry.page)}#${encodeURIComponent(entry.title.toWellFormed())}`}
              aria-current={entry === current ? "location" : undefined}
            >
              <span>{entry.title}</span>
              <span class="fine">{entry.page}</span>
            </a>
            {entry === current && below.length > 0 && branch(below, level + 1)}
          </li>
        ))}
      </ul>
    );
  };
  return (
    <Box title="Contents">
      <nav ref={list} class="book-outline" aria-label="Contents">
        {branch(outline, 1)}
      </nav>
    </Box>
  );
}
