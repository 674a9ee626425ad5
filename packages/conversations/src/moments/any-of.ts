/** A pattern that matches where any of these does, in any case. */
export function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "i");
}
