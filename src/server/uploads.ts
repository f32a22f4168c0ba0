// POST /import/KIND: imports the file that is the request's body. The answer is JSON Lines: the
// progress, and last the report or an error.

import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { InputError, UnavailableError } from "../errors.js";
import type { Kind } from "../import/fields.js";
import type { ImportReport } from "../import/import-file.js";
import { runInChild } from "../jobs/child.js";
import { checkLimit } from "../limits.js";
import { log } from "../log.js";
import type { TrainingProgress } from "../models/learning.js";
import type { Database } from "../store/database/database.js";
import { outageOf } from "../store/database/failures.js";

/** A line with none of these only keeps the connection open. */
export interface ImportNews {
  progress?: TrainingProgress;
  /** What a file of the kind "any" holds. It comes before the report, or the error. */
  kind?: Kind;
  report?: ImportReport;
  error?: string;
}

const [text, flag] = [z.string().optional(), z.stringbool().optional()];
const texts = z.union([z.string().transform((one) => [one]), z.array(z.string())]).optional();
const optionsShape = z.strictObject({
  name: z.string().max(255).default("the upload"),
  format: text,
  sheet: text,
  encoding: text,
  type: text,
  dateFormat: text,
  map: texts,
  list: texts,
  skip: texts,
  strict: flag,
  allRows: flag,
  dryRun: flag,
  replace: flag,
  unlistMissing: flag,
  force: flag,
  decimal: z.enum(["point", "comma"]).optional(),
});
const [mostAtOnce, keepAliveMs] = [2, 15_000];

export class Uploads {
  private running = 0;

  constructor(private readonly db: Database) {}

  async receive(given: Kind | "any", request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { data: options, error } = optionsShape.safeParse(request.query);
    if (error) throw InputError.ofLines(z.prettifyError(error).split("\n"));
    if (given === "any" && !options.dryRun)
      throw new InputError(
        "A file of any kind can only be tried. Add dryRun=true, or name its kind.",
      );
    if (this.running >= mostAtOnce)
      throw new UnavailableError(`The server is running ${mostAtOnce} imports. Try again.`);
    this.running++;
    const gone = new AbortController();
    reply.raw.once("close", () => gone.abort());
    let folder: string | undefined;
    try {
      folder = await mkdtemp(join(tmpdir(), "espalier-upload-"));
      const path = join(folder, "file");
      await this.store(request.raw, path, Number(request.headers["content-length"] ?? 0));
      await this.answer(reply, async (tell) => {
        const report = (progress: TrainingProgress): void => tell({ progress });
        const monitor = { signal: gone.signal, report };
        const kind =
          given === "any"
            ? await runInChild(this.db, "findKind", { ...options, path }, monitor)
            : given;
        if (given === "any") tell({ kind });
        return runInChild(this.db, "import", { ...options, kind, paths: [path] }, monitor);
      });
    } finally {
      this.running--;
      if (folder) await rm(folder, { recursive: true, force: true });
    }
  }

  private async store(body: Readable, path: string, declaredBytes: number): Promise<void> {
    const check = (sizeBytes: number): void =>
      checkLimit("The file's size in bytes", sizeBytes, this.db.limits, "importBytes");
    check(declaredBytes);
    const counted = async function* (): AsyncGenerator<Buffer> {
      let sizeBytes = 0;
      // Left open after a refusal, so that the client can be told.
      for await (const piece of body.iterator({ destroyOnReturn: false })) {
        sizeBytes += piece.length;
        check(sizeBytes);
        yield piece;
      }
    };
    await pipeline(counted, createWriteStream(path));
  }

  private async answer(
    reply: FastifyReply,
    run: (tell: (news: ImportNews) => void) => Promise<ImportReport>,
  ): Promise<void> {
    const lines = new PassThrough();
    const tell = (news: ImportNews): void => void lines.write(`${JSON.stringify(news)}\n`);
    const keepingAlive = setInterval(tell, keepAliveMs, {});
    reply.type("application/x-ndjson").send(lines);
    tell({});
    try {
      tell({ report: await run(tell) });
    } catch (err) {
      const known = err instanceof InputError ? err : outageOf(err);
      if (!known && !reply.raw.destroyed)
        log.error({ requestId: reply.request.id, err }, "An import met a fault");
      tell({ error: known?.message ?? "The import failed. The server's log has the cause." });
    } finally {
      clearInterval(keepingAlive);
      lines.end();
    }
    await reply;
  }
}
