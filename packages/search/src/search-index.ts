import type { Database } from "bun:sqlite";
import { wordScores } from "./bm25.ts";
import { completions } from "./completions.ts";
import { documentFactors } from "./document-factors.ts";
import { type ExplainedTerm, explainTerms } from "./explain.ts";
import { addMeaning } from "./meaning/fusion.ts";
import type { MeaningSource, PassageVectors } from "./meaning/source.ts";
import { boostPhrase } from "./phrase.ts";
import { pickHits } from "./pick-hits.ts";
import { SlotTable } from "./slot-table.ts";
import { Tables } from "./tables.ts";
import { tellingWords } from "./telling-words.ts";
import type { Frequencies, Query, Results, SearchDocument, Statistics } from "./types.ts";
import { type CountedDocument, countWords } from "./words/count-words.ts";
import { queryTerms, weightedTerms } from "./words/query-terms.ts";
import { TermCounter } from "./words/term-counter.ts";
import { words } from "./words/words.ts";

/**
 * Passage search over documents, kept in the `search_` tables of a database that the caller owns. Several processes
 * may share the database. Wrap many changes in one transaction: it is much faster.
 */
export class SearchIndex {
  /** For counting the words of documents that are to go into this index. */
  readonly counter = new TermCounter();
  private readonly tables: Tables;
  private readonly vectors?: PassageVectors;
  private slotTable?: SlotTable;

  constructor(
    private readonly db: Database,
    { meaning }: { meaning?: MeaningSource } = {},
  ) {
    this.tables = new Tables(db, this.counter);
    this.vectors = meaning?.vectorsOf(this.tables, () => this.read((slotTable) => slotTable));
  }

  /** Adds a document, or replaces the one with its id. */
  put(document: SearchDocument): void {
    this.putAll([document]);
  }

  /** Adds or replaces documents, whose ids must differ. The words of some may be counted already. */
  putAll(documents: (SearchDocument | CountedDocument)[]): void {
    if (documents.length === 0) return;
    const counted = documents.map((document) =>
      "isCounted" in document ? document : countWords(document, this.counter),
    );
    this.write(() => this.tables.put(counted));
    this.vectors?.embedSoon();
  }

  /** Removes a document, if it is there. */
  remove(id: string): void {
    this.write(() => this.tables.remove(id));
  }

  /** Makes searches quicker after many documents were added. It takes about 70 ms for each 10,000 in the index. */
  compact(): void {
    this.write(() => this.tables.compact());
  }

  /** The best passages for a query, best first; ties go by id. */
  async search(query: Query): Promise<Results> {
    const useMeaning = this.vectors && words(query.text).length > 0;
    const compare = useMeaning ? await this.vectors?.prepare(query.text) : undefined;
    return this.read((slotTable) => {
      const compared = compare?.(slotTable) ?? "off";
      const similarityOf = typeof compared === "string" ? undefined : compared;
      const source = { tables: this.tables, slotTable, similarityOf };
      const factorOf = documentFactors(slotTable, query);
      const scored = wordScores(slotTable, query.text, query.beside);
      const allEmbedded =
        similarityOf && addMeaning(scored.scores, slotTable, similarityOf, queryTerms(query.text).size);
      const howMuch = allEmbedded ? "used" : "partial";
      const meaning = typeof compared === "string" ? compared : howMuch;
      if (query.favourPhrase) boostPhrase(query.text, scored, factorOf, source);
      return { hits: pickHits(query, scored, factorOf, source), meaning };
    });
  }

  explain(text: string): ExplainedTerm[] {
    return this.read((slotTable) => explainTerms(slotTable, text));
  }

  frequencies(terms: string[]): Frequencies {
    return this.read(({ passages, postings }) => ({
      passages,
      holding: terms.map((term) => postings.ofTerm(term).frequency),
    }));
  }

  /** For `Query.beside` of another index. */
  statistics(text: string): Statistics {
    return this.read(({ documents, passages, words, postings }) => {
      const held = postings.hold([...weightedTerms(text).keys()]);
      const holding = new Map([...held].map(([term, { frequency }]) => [term, frequency]));
      return { documents, passages, words, holding };
    });
  }

  /** A quick query for passages like a long text. */
  tellingWords(text: string): string {
    return this.read((slotTable) => tellingWords(this.tables, slotTable, text));
  }

  /** Completions of a half-typed word that occur in the index, the most common first. */
  complete(typed: string, limit = 3): string[] {
    return completions(this.tables, typed, limit);
  }

  private write(change: () => void): void {
    if (this.db.inTransaction) change();
    else this.db.transaction(change).immediate();
  }

  /** Reads one snapshot of the tables, whatever other processes write meanwhile. */
  private read<T>(use: (slotTable: SlotTable) => T): T {
    // The caller's transaction may yet be rolled back, so nothing seen in it is kept.
    if (this.db.inTransaction) return use(SlotTable.of(this.tables));
    return this.db.transaction(() => {
      const previous = this.slotTable;
      this.slotTable = undefined; // If the update throws, the next read builds a new table.
      this.slotTable = SlotTable.of(this.tables, previous);
      return use(this.slotTable);
    })();
  }
}
