const TAG = /(?<=^|\s)#[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_/-]{0,199}/uy;
/** `#123` is an issue's number, and `#1a2b3c` a colour. */
const NOT_A_TAG = /^(?:[\p{N}/-]+|(?=.*\d)(?:[\da-f]{3}|[\da-f]{6}|[\da-f]{8}))$/iu;

/** The name of the tag whose `#` is at `offset`, if one starts there. */
export function tagAt(text: string, offset: number): string | undefined {
  TAG.lastIndex = offset;
  const name = TAG.exec(text)?.[0].slice(1);
  return name && !NOT_A_TAG.test(name) ? name : undefined;
}
