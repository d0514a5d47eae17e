/** Text from an API or a model must not be able to drive the terminal. */
export const printable = (text: string) =>
  text
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
