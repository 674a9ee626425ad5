import { firstNotBefore } from "../binary-search.ts";
import type { PostingGroup, StoreState, TermStore } from "../term-store.ts";
import type { Passage } from "../types.ts";
import { PAIR_MARK } from "../words/terms.ts";
import type { IndexData } from "./index-data.ts";

/** Reads an `IndexData` as ranking reads the tables. */
export class FixedStore implements TermStore {
  private readonly titles: Map<number, string>;

  constructor(private readonly data: IndexData) {
    this.titles = new Map(data.documents.map(({ key, title }) => [key, title]));
  }

  state(): StoreState {
    return { identity: "fixed", next: this.data.passages.length, removals: 0 };
  }

  documentsFrom(first: number): ReturnType<TermStore["documentsFrom"]> {
    const documents = this.data.documents.filter(({ key }) => key >= first);
    return documents.map((document) => ({ ...document, lengths: JSON.stringify(document.lengths) }));
  }

  removedSince(): number[] {
    return [];
  }

  labelled(label: string): number[] {
    return this.data.documents.filter(({ labels }) => labels.includes(label)).map(({ key }) => key);
  }

  postings(term: string): PostingGroup[] {
    return this.startingWith(`${term}_`);
  }

  postingsFrom(prefix: string, maxChars: number): PostingGroup[] {
    return this.startingWith(prefix).filter(({ term }) => term.length <= maxChars && !term.includes(PAIR_MARK));
  }

  title(document: number): string {
    return this.titles.get(document) ?? "";
  }

  passage(key: number): Passage {
    return this.data.passages[key] as Passage;
  }

  private startingWith(prefix: string): PostingGroup[] {
    const { postings } = this.data;
    const groups: PostingGroup[] = [];
    const first = firstNotBefore(postings, (line) => line < prefix);
    for (let at = first; postings[at]?.startsWith(prefix); at++) {
      const [term = "", count, keys] = (postings[at] as string).split(/[_ ]/);
      groups.push({ term, count: Number(count), keys: JSON.parse(`[${keys}]`) });
    }
    return groups;
  }
}
