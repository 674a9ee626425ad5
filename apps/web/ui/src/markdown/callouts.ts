/** Shows a quote that opens with `[!warning] Title` as a callout. After `[!warning]-` it is folded, and after `+` it can be. */
export function showCallout(quote: HTMLElement): void {
  const paragraph = quote.querySelector(":scope > p:first-child");
  const text = paragraph?.firstChild;
  if (!paragraph || !(text instanceof Text)) return;
  const [mark, kind = "", fold] = /^\[!([\p{L}\w-]+)(?:\|[^\]]*)?\]([+-]?) */u.exec(text.data) ?? [];
  if (!mark) return;
  text.data = text.data.slice(mark.length);
  quote.dataset.callout = kind.toLowerCase();

  const title = Object.assign(document.createElement(fold ? "summary" : "div"), { className: "callout-title" });
  while (paragraph.firstChild && !(paragraph.firstChild instanceof HTMLBRElement)) title.append(paragraph.firstChild);
  if (!title.textContent.trim()) title.append(kind.charAt(0).toUpperCase() + kind.slice(1).toLowerCase());
  (paragraph.firstChild ?? paragraph).remove();
  quote.prepend(title);
  if (!fold) return;
  const details = Object.assign(document.createElement("details"), { open: fold === "+" });
  details.append(...quote.childNodes);
  quote.append(details);
}
