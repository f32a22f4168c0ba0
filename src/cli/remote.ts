// --url: a running server, reached through its API with the admin key.

import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import type { Command } from "commander";
import { InputError, UnavailableError } from "../errors.js";
import type { Kind } from "../import/fields.js";
import { sizeOf, standardInput } from "../import/formats/input-file.js";
import type { ImportReport } from "../import/import-file.js";
import type { ImportOptions } from "../import/steps.js";
import type { TrainingProgress } from "../models/learning.js";
import type { ImportNews } from "../server/uploads.js";
import type { StorageOptions } from "./storage.js";

export interface RemoteOptions extends StorageOptions {
  url?: string;
}

interface Answer<Data> {
  data?: Data;
  errors?: { message: string; extensions?: { code?: string } }[];
}

export function addUrlOption(command: Command): Command {
  return command.option(
    "--url <url>",
    "act on this running server, with the key in ESPALIER_ADMIN_KEY",
  );
}

export function remoteOf({ url, data }: RemoteOptions): Remote | undefined {
  if (url === undefined) return undefined;
  if (data) throw new InputError("--url and --data each name a shop. Leave out one of them.");
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new InputError(`--url ${url} is not an address. Give one such as http://127.0.0.1:4000`);
  const key = process.env.ESPALIER_ADMIN_KEY?.trim();
  if (!key) throw new InputError("--url needs the server's admin key. Set ESPALIER_ADMIN_KEY.");
  return new Remote(url.replace(/(\/graphql)?\/*$/, ""), key);
}

export class Remote {
  constructor(
    private readonly base: string,
    private readonly key: string,
  ) {}

  async ask<Data>(query: string, variables?: object): Promise<Data> {
    const body = JSON.stringify({ query, variables });
    return this.read(await this.post("graphql", "application/json", { body }));
  }

  async upload(
    kind: Kind,
    path: string,
    options: ImportOptions,
    report: (progress: TrainingProgress) => void,
  ): Promise<ImportReport> {
    const isPiped = path === standardInput;
    if (!isPiped) await sizeOf(path, path);
    // A refusal in the middle of an upload would show only as a broken connection.
    await this.ask("{ viewer { name } }");
    const given = { ...options, name: isPiped ? "standard input" : basename(path) };
    const query = new URLSearchParams(
      Object.entries(given).flatMap(([name, values]) =>
        [values].flat().map((value) => [name, `${value}`]),
      ),
    );
    const body = Readable.toWeb(isPiped ? process.stdin : createReadStream(path));
    const init = { body, duplex: "half" } as RequestInit;
    const response = await this.post(`import/${kind}?${query}`, "application/octet-stream", init);
    if (!response.ok) return this.read(response);
    const input = Readable.fromWeb(response.body as ReadableStream);
    let last: ImportNews = {};
    try {
      for await (const line of createInterface({ input })) {
        last = JSON.parse(line);
        if (last.progress) report(last.progress);
      }
    } catch {
      // The connection broke. There is then neither a report nor an error, which is handled below.
    }
    if (last.report) return last.report;
    throw last.error === undefined
      ? new InputError("The connection broke before the import had ended. Repeat it to finish it.")
      : InputError.ofLines(last.error.split("\n"));
  }

  private post(path: string, type: string, init: RequestInit): Promise<Response> {
    const headers = { "Content-Type": type, Authorization: `Bearer ${this.key}` };
    // To be able to follow a redirect, fetch would keep the whole upload in memory.
    return fetch(`${this.base}/${path}`, {
      ...init,
      method: "POST",
      headers,
      redirect: "error",
    }).catch((error: Error) => {
      const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new UnavailableError(
        `Cannot reach ${this.base} (${code ?? message}). Check --url, and that the server is running.`,
      );
    });
  }

  private async read<Data>(response: Response): Promise<Data> {
    const { data, errors }: Answer<Data> = await response.json().catch(() => ({}));
    if (data && !errors) return data;
    const [{ message, extensions }] = errors ?? [
      {
        message: `${this.base} answered with status ${response.status}, and not as Espalier does. Check --url.`,
      },
    ];
    if (extensions?.code === "UNAUTHENTICATED")
      throw new InputError(`${this.base} does not take the key in ESPALIER_ADMIN_KEY.`);
    throw extensions?.code === "UNAVAILABLE" || response.status > 500
      ? new UnavailableError(message)
      : new InputError(message);
  }
}
