/** Zero-width, direction and tag characters can carry instructions that only a model sees. */
export function withInvisiblesShown(text: string): string {
  return text.replace(
    /[^\P{Cf}\u200d]/gu,
    (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase()}⟩`,
  );
}
