/** Something said to the memory, and words that some filed concept must then hold. */
export interface Write {
  command: "add" | "update";
  text: string;
  stored: string[];
  /** An outdated value. It may stay only beside the new one, as what the fact used to be. */
  replaces?: string;
}

/** A question, and words that the answer and a concept that it cites must hold. None: the memory cannot know. */
export interface Question {
  text: string;
  answer: string[];
}

// Model-written and model-labelled. The project in them is made up.
export const WRITES: Write[] = [
  { command: "add", text: "The Lantern billing service listens on port 7412 in staging.", stored: ["7412"] },
  {
    command: "add",
    text: "Lantern's invoices are numbered by `lantern seq`, never by hand: gaps fail the audit.",
    stored: ["lantern seq"],
  },
  {
    command: "add",
    text: "We chose Valkey over Memcached for Lantern's queue because it survives a restart.",
    stored: ["Valkey", "restart"],
  },
  {
    command: "add",
    text: "Lantern's backups are kept for 35 days, in the bucket lantern-cold.",
    stored: ["35", "lantern-cold"],
  },
  {
    command: "add",
    text: "Error LB-209 in Lantern means a stale exchange rate. Fix it with `make refresh-rates`.",
    stored: ["LB-209", "refresh-rates"],
  },
  { command: "update", text: "Lantern's staging port is now 7590.", stored: ["7590"], replaces: "7412" },
  {
    command: "add",
    text: "Lantern keeps its backups for 90 days from now on.",
    stored: ["90 days"],
    replaces: "35 days",
  },
];

export const QUESTIONS: Question[] = [
  { text: "Which port does Lantern use in staging?", answer: ["7590"] },
  { text: "How long are Lantern's backups kept, and where?", answer: ["90", "lantern-cold"] },
  { text: "Why didn't we go with Memcached?", answer: ["restart"] },
  { text: "Billing says a currency conversion is out of date. What do I run?", answer: ["refresh-rates"] },
  { text: "On which date does Lantern's TLS certificate expire?", answer: [] },
];
