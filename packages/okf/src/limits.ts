/** The largest concept file. A 5,000-page book is about half of it. */
export const MAX_CONCEPT_BYTES = 32 * 1024 * 1024;
/** The largest frontmatter block, in characters. */
export const MAX_FRONTMATTER_CHARS = 256 * 1024;
/** How deep frontmatter may nest. */
export const MAX_YAML_DEPTH = 32;
/** How many values frontmatter may hold once its aliases are expanded. */
export const MAX_YAML_VALUES = 100_000;
/** How many aliases are followed in one frontmatter block. */
export const MAX_YAML_ALIASES = 1000;
/** How many of a concept's tags a filter can find it by. Search matches them all. */
export const MAX_TAGS = 1000;
/** How many parents of a nested tag, such as `area/billing`, count as tags too. */
export const MAX_TAG_LEVELS = 32;
/** How many folders deep an `index.md` is kept. A change looks at each one above its concept. */
export const MAX_INDEX_DEPTH = 32;
