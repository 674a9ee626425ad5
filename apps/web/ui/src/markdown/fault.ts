/** A remark, to stand in a note, on why something there cannot be shown. */
export function fault(textContent: string): HTMLElement {
  return Object.assign(document.createElement("span"), { className: "fault", textContent });
}
