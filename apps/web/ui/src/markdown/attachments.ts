import { messageOf } from "@librarian/base/errors";
import { download, request, withQuery } from "../kit/api.ts";
import { toast } from "../kit/toast.tsx";

/** Shows a picture of the bundle in place of its link. A label that ends in `200` or `200x100` gives its size. */
export async function showImage(link: HTMLAnchorElement, path: string, from?: string): Promise<void> {
  const response = await request(withQuery("/api/image", { path, from }));
  const kind = path.split(".").at(-1)?.toLowerCase().replace("jpg", "jpeg").replace("svg", "svg+xml");
  const [size = "", width, height] = /(?:^|\|) *(\d+)(?:x(\d+))? *$/.exec(link.textContent) ?? [];
  const picture = new Image();
  picture.alt = link.textContent.slice(0, link.textContent.length - size.length) || path;
  if (width) picture.width = Number(width);
  if (height) picture.style.aspectRatio = `${width} / ${height}`;
  // A `data:` URL, because the request needs the token and an SVG must never be a page of this origin.
  const reader = new FileReader();
  reader.onload = () => link.replaceWith(Object.assign(picture, { src: reader.result }));
  reader.readAsDataURL(new Blob([await response.blob()], { type: `image/${kind}` }));
}

/** Makes a link save a file of the bundle, such as a PDF. It throws when there is no such file. */
export async function offerFile(link: HTMLAnchorElement, path: string, from?: string): Promise<void> {
  const href = withQuery("/api/attachment", { path, from });
  await request(href, { method: "HEAD" });
  const name = path.slice(path.lastIndexOf("/") + 1);
  Object.assign(link, { href, download: name, title: `Save ${name}` });
  link.addEventListener("click", (event) => {
    event.preventDefault();
    download(href, name).catch((error) => toast(`${name} was not saved.`, [messageOf(error)]));
  });
}
