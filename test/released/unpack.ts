import { createReadStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress } from "node:zlib";
import { extract } from "tar";
import { temporaryFolder } from "../support/database.js";

/** Gives a temporary folder with the files of an archive in test/released. */
export async function unpack(name) {
  const cwd = temporaryFolder();
  const archive = createReadStream(join("test/released", name));
  await pipeline(archive, createBrotliDecompress(), extract({ cwd }));
  return cwd;
}
