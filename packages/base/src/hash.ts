/** SHA-256 in hex. */
export function sha256(content: Uint8Array | string): string {
  return Bun.CryptoHasher.hash("sha256", content, "hex");
}
