/** A text with the words of a query marked. */
export function Marked({ text, query }: { text: string; query: string }) {
  const words = (query.match(/[\p{L}\p{N}]+/gu) ?? []).filter(
    (word) => !/^(?:\w|an|of|to|in|is|do|the|and)$/i.test(word),
  );
  if (words.length === 0) return <>{text}</>;
  // Near enough to the search's stemmer to mark "deployed" for "deploying".
  const stems = words.map((word) =>
    /^[a-z]+$/i.test(word) ? `(?<![a-z])${word.replace(/(?<=.{3})(?:ing|ed|es|s)$/i, "")}[a-z]*` : word,
  );
  const parts = text.split(new RegExp(`(${stems.join("|")})`, "giu"));
  return <>{parts.map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}</>;
}
