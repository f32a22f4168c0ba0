// The bytes to import, which can be read again and again, whether they came as a file, a pipe or gzip.

import { randomUUID } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { access, type FileHandle, open, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { InputError } from "../../errors.js";
import { checkLimit, type Limits, limitVariable } from "../../limits.js";

export interface InputFile {
  /** As the user named it, for messages. */
  name: string;
  sizeBytes: number;
  bytes(pieceBytes: number, start?: number, end?: number): AsyncGenerator<Buffer>;
  close(): Promise<void>;
}

export const standardInput = "-";

export async function openInput(
  path: string,
  name: string,
  isGzipped: boolean,
  limits: Limits,
): Promise<InputFile> {
  const sizeBytes = path === standardInput ? undefined : await sizeOf(path, name);
  checkLimit(`The size of ${name} in bytes`, sizeBytes ?? 0, limits, "importBytes");
  if (sizeBytes !== undefined && !isGzipped) return inputOf(await open(path), name, sizeBytes);
  const source = path === standardInput ? process.stdin : createReadStream(path);
  return spool(source, name, isGzipped, limits);
}

export async function readRange(file: InputFile, start = 0, end = file.sizeBytes): Promise<Buffer> {
  const pieces: Buffer[] = [];
  for await (const piece of file.bytes(2 ** 26, start, end)) pieces.push(piece);
  return Buffer.concat(pieces);
}

function inputOf(file: FileHandle, name: string, sizeBytes: number): InputFile {
  async function* bytes(pieceBytes: number, start = 0, end = sizeBytes): AsyncGenerator<Buffer> {
    for (let position = start; position < end; ) {
      const buffer = Buffer.allocUnsafe(Math.min(pieceBytes, end - position));
      const { bytesRead } = await file.read({ buffer, position });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
  return { name, sizeBytes, bytes, close: () => file.close() };
}

/** Copies a stream into a temporary file that has no name, so not even a kill leaves it behind. */
async function spool(
  source: Readable,
  name: string,
  isGzipped: boolean,
  limits: Limits,
): Promise<InputFile> {
  const path = join(tmpdir(), `espalier-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await unlink(path);
  let sizeBytes = 0;
  const store = async (pieces: AsyncIterable<Buffer>): Promise<void> => {
    for await (const piece of pieces) {
      sizeBytes += piece.length;
      if (sizeBytes > limits.importBytes) return;
      await file.appendFile(piece);
    }
  };
  const failure = await (isGzipped
    ? pipeline(source, createGunzip(), store)
    : pipeline(source, store)
  ).catch((error: NodeJS.ErrnoException) => error);
  if (!failure && sizeBytes <= limits.importBytes) return inputOf(file, name, sizeBytes);
  await file.close();
  if (!failure || sizeBytes > limits.importBytes)
    throw new InputError(
      `${name} is past the limit of ${limits.importBytes} bytes (${limitVariable("importBytes")}).`,
    );
  if (!failure.code?.startsWith("Z_")) throw failure;
  throw new InputError(
    failure.code === "Z_BUF_ERROR"
      ? `${name} is cut short, after ${sizeBytes} bytes of its content. Copy or download it again.`
      : `${name} is not whole gzip (${failure.message}). Copy it again, or take .gz off its name.`,
  );
}

/** Undefined for a pipe. */
export async function sizeOf(path: string, name: string): Promise<number | undefined> {
  try {
    await access(path, constants.R_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(
      code === "ENOENT" || code === "ENOTDIR"
        ? `There is no file ${name}. Check the path.`
        : `${name} cannot be read (${code}). Check the path and its permissions.`,
    );
  }
  const stats = await stat(path);
  if (stats.isDirectory()) throw new InputError(`${name} is a folder. Name a file in it.`);
  return stats.isFile() ? stats.size : undefined;
}
