// espalier export DIR, espalier restore DIR

import { Command } from "commander";
import { exportDatabase } from "../store/snapshot/export.js";
import type { Manifest } from "../store/snapshot/format.js";
import { readManifest, restoreDatabase } from "../store/snapshot/restore.js";
import { requireEmptyFolder } from "./files.js";
import { withProgress } from "./progress.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";
import { print, some } from "./terminal.js";

export function exportCommand(): Command {
  return addStorageOptions(new Command("export"))
    .description(
      "write everything in the database, as it is at one moment, while servers run or not",
    )
    .argument("<dir>", "a new or empty folder")
    .action(async (folder: string, options: StorageOptions) => {
      const useDatabase = requireDatabase(options, "There is nothing to export");
      await requireEmptyFolder(folder);
      const manifest = await withProgress(({ report }) =>
        useDatabase((db) => exportDatabase(db, folder, report)),
      );
      print(`Exported ${describe(manifest)} to ${folder}. It holds secrets, so keep it private.`);
    });
}

export function restoreCommand(): Command {
  return addStorageOptions(new Command("restore"))
    .description("load an export into a new data folder or an empty database")
    .argument("<dir>", "a folder that espalier export wrote")
    .action(async (folder: string, options: StorageOptions) => {
      // First, so that a wrong path makes no data folder.
      await readManifest(folder);
      const manifest = await withProgress(({ report }) =>
        withDatabase(options, (db) => restoreDatabase(db, folder, report), { mayJoin: false }),
      );
      print(`Restored ${describe(manifest)}, as they were at ${manifest.createdAt}.`);
    });
}

function describe({ tables }: Manifest): string {
  const nouns = {
    Item: "item row",
    User: "user",
    Event: "event",
    ConstraintSet: "constraint set",
    Model: "model",
  };
  return Object.entries(nouns)
    .map(([table, noun]) => some(tables[table]?.rows ?? 0, noun))
    .join(", ");
}
