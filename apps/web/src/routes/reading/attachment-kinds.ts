// Which files beside the notes are served. The browser app imports this too.
export const IMAGE = /\.(?:png|jpe?g|gif|svg|webp|avif|bmp)$/i;
const DOCUMENT_OR_RECORDING = /\.(?:pdf|epub|docx|xlsx|pptx|mp3|m4a|wav|ogg|flac|mp4|mov|mkv|webm)$/i;

export function isAttachment(path: string): boolean {
  return IMAGE.test(path) || DOCUMENT_OR_RECORDING.test(path);
}
