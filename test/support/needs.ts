/**
 * Whether a slow suite can run: `describe.if(needs("Chromium", found, "install it"))`.
 * A missing tool skips the suite and says why. With CI=true it fails instead.
 */
export function needs(tool, present, remedy) {
  if (present) return true;
  const reason = `${tool} is not available: ${remedy}`;
  if (process.env.CI === "true") throw new Error(reason);
  console.warn(`Skipped. ${reason}`);
  return false;
}
