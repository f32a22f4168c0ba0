// Reads a file as text, a piece at a time.

import { InputError } from "../../errors.js";
import { type Limits, limitVariable } from "../../limits.js";
import type { InputFile } from "./input-file.js";

export interface TextFile {
  name: string;
  sizeBytes: number;
  pieces(onProgress?: (doneBytes: number) => void): AsyncGenerator<string>;
}

export const encodingAdvice =
  "Save it as UTF-8, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le.";

/** `format` is what --format calls the text, if it has that flag. */
export function asText(
  { name, sizeBytes, bytes }: InputFile,
  encoding = "utf-8",
  format?: string,
): TextFile {
  async function* pieces(onProgress?: (doneBytes: number) => void): AsyncGenerator<string> {
    let doneBytes = 0;
    try {
      const decoder = new TextDecoder(encoding, { fatal: true });
      // Small pieces keep the event loop turning, which a write in flight depends on.
      for await (const piece of bytes(16 * 1024)) {
        yield decoder.decode(piece, { stream: true });
        doneBytes += piece.length;
        onProgress?.(doneBytes);
      }
      yield decoder.decode();
    } catch (error) {
      throw explain(error, name, encoding, format);
    }
  }
  return { name, sizeBytes, pieces };
}

export function pastRowLimit(
  name: string,
  line: number,
  limits: Limits,
  fix = "Shorten it.",
): InputError {
  return new InputError(
    `${name}:${line}: This row is past the limit of ${limits.itemBytes} bytes (${limitVariable("itemBytes")}). ${fix}`,
  );
}

function explain(error: unknown, path: string, encoding: string, format?: string): unknown {
  switch ((error as NodeJS.ErrnoException).code) {
    case "ERR_ENCODING_NOT_SUPPORTED":
      return new InputError(
        `--encoding ${encoding} is not known. Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.`,
      );
    case "ERR_ENCODING_INVALID_ENCODED_DATA":
      return new InputError(
        `${path} is not ${encoding.toUpperCase()} text. ${encodingAdvice}${format ? ` If it is gzipped, add --format ${format}.gz.` : ""}`,
      );
    default:
      return error;
  }
}
