/** The scripts that run inside a client, imported `with { type: "text" }`. */
declare module "*-plugin.py" {
  const text: string;
  export default text;
}

declare module "*-extension.js" {
  const text: string;
  export default text;
}
