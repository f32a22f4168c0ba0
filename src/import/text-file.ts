// Reads a file as text, a piece at a time.

import { constants, createReadStream } from "node:fs";
import { access, stat } from "node:fs/promises";
import { InputError } from "../errors.js";

export interface TextFile {
  name: string;
  sizeBytes: number;
  pieces(onProgress?: (doneBytes: number) => void): AsyncGenerator<string>;
}

export const encodingAdvice =
  "Save it as UTF-8, or name its encoding, such as --encoding windows-1252 or --encoding utf-16le.";

export async function openTextFile(path: string, encoding = "utf-8"): Promise<TextFile> {
  const sizeBytes = await sizeOf(path);
  async function* pieces(onProgress?: (doneBytes: number) => void): AsyncGenerator<string> {
    // Small pieces keep the event loop turning, which a write in flight depends on.
    const stream = createReadStream(path, { highWaterMark: 16 * 1024 });
    try {
      const decoder = new TextDecoder(encoding, { fatal: true });
      for await (const bytes of stream) {
        yield decoder.decode(bytes, { stream: true });
        onProgress?.(stream.bytesRead);
      }
      yield decoder.decode();
    } catch (error) {
      throw explain(error, path, encoding);
    } finally {
      stream.destroy();
    }
  }
  return { name: path, sizeBytes, pieces };
}

async function sizeOf(path: string): Promise<number> {
  try {
    await access(path, constants.R_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === "ENOENT" || code === "ENOTDIR"
        ? `There is no file ${path}. Check the path.`
        : `${path} cannot be read (${code}). Check the path and its permissions.`,
    );
  }
  const stats = await stat(path);
  if (stats.isFile()) return stats.size;
  throw new InputError(
    stats.isDirectory()
      ? `${path} is a folder. Name a CSV file in it.`
      : `${path} is a pipe or a device, and an import reads its file more than once. Save it to a file first.`,
  );
}

function explain(error: unknown, path: string, encoding: string): unknown {
  switch ((error as NodeJS.ErrnoException).code) {
    case "ERR_ENCODING_NOT_SUPPORTED":
      return new InputError(
        `--encoding ${encoding} is not known. Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.`,
      );
    case "ERR_ENCODING_INVALID_ENCODED_DATA":
      return new InputError(`${path} is not ${encoding.toUpperCase()} text. ${encodingAdvice}`);
    default:
      return error;
  }
}
