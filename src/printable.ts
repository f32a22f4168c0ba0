// Makes text safe for a terminal, which takes control characters as commands: to move the cursor, to
// set the clipboard, or to show a line backwards. Each becomes its escape in JSON, so JSON and
// double-quoted YAML still mean the same afterwards.

const controls = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const shortForms: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** As one line, so that a line break in a name cannot pass for the start of another message. */
export function printable(text: string): string {
  return text.replace(
    controls,
    (control) => shortForms[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** For text whose line breaks are all Espalier's own. */
export function printableLines(text: string): string {
  return text.split("\n").map(printable).join("\n");
}
