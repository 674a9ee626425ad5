import { useEffect, useRef, useState } from "preact/hooks";
import { request } from "../kit/api.ts";

/** In device pixels, which is twice the height on the page. */
const HEIGHT = 280;

/** Whether a browser can draw this file. An SVG is text, and gets a diff. */
export function isPicture(path: string): boolean {
  return /\.(?:png|jpe?g|gif|webp|avif|bmp)$/i.test(path);
}

/** A small copy of the picture at `url`, which is loaded once it scrolls into view. */
export function Thumbnail({ url, name, caption }: { url: string; name: string; caption: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    const target = canvas.current;
    if (!target) return undefined;
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      draw(target, url).catch(() => setFailed(true));
    });
    observer.observe(target);
    return () => observer.disconnect();
  }, [url]);
  return (
    <figure>
      {!failed && <canvas ref={canvas} role="img" aria-label={name} width={HEIGHT} height={HEIGHT} />}
      <figcaption class="fine">
        {caption}
        {failed && " · It cannot be shown as a picture."}
      </figcaption>
    </figure>
  );
}

async function draw(canvas: HTMLCanvasElement, url: string): Promise<void> {
  const bytes = await (await request(url)).blob();
  const picture = await createImageBitmap(bytes, { resizeHeight: HEIGHT, resizeQuality: "medium" });
  canvas.width = picture.width;
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  picture.close();
}
