/** The sentences and lines of a text. */
export function sentencesOf(text: string): string[] {
  const parts = text.split(/(?<=[.!?])\s+|(?<=[。！？])|\n/);
  return parts.map((part) => part.trim()).filter(Boolean);
}
