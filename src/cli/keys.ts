// espalier key create|list|revoke

import { Command, InvalidArgumentError } from "commander";
import { createKey, type KeyInput } from "../access/keys.js";
import { type Scope, scopes } from "../access/scopes.js";
import { didYouMean, InputError } from "../errors.js";
import { listKeys, revokeKey } from "../store/config/keys.js";
import { wholeNumber } from "./arguments.js";
import {
  addStorageOptions,
  requireDatabase,
  type StorageOptions,
  withDatabase,
} from "./storage.js";
import { print, printError } from "./terminal.js";

const makeOne = "key create NAME --scopes SCOPES";

export function keyCommand(): Command {
  const create = new Command("create")
    .description("make a key, and print its secret, which cannot be shown again")
    .argument("<name>", "what it is for")
    .requiredOption("--scopes <scopes>", `with commas: ${scopes.join(", ")}`, scopesIn)
    .option("--requests-per-minute <count>", "in place of the usual rate limit", wholeNumber(1))
    .action(async (name: string, options: StorageOptions & Omit<KeyInput, "name">) => {
      const made = await withDatabase(options, (db) => createKey(db, { ...options, name }));
      if ("problem" in made) throw new InputError(made.problem.message);
      printError(`Made the key ${made.apiKey.id}. Its secret is shown only this once:`);
      print(made.secret);
    });
  const list = new Command("list")
    .description("show every key, without its secret")
    .action(async (options: StorageOptions) => {
      const useDatabase = requireDatabase(options, "There are no keys", makeOne);
      const keys = await useDatabase((db) => listKeys(db));
      const lines = keys.map(({ id, name, scopes, revokedAt }) =>
        [id, name, scopes.join(), ...(revokedAt ? ["revoked"] : [])].join("  "),
      );
      print(...(lines.length > 0 ? lines : ["There are no keys but the admin key."]));
    });
  const revoke = new Command("revoke")
    .description("end a key and its tokens, at once, on every server")
    .argument("<id>", "as espalier key list shows it")
    .action(async (id: string, options: StorageOptions) => {
      const useDatabase = requireDatabase(options, "There are no keys", makeOne);
      if (!(await useDatabase((db) => revokeKey(db, id))).isFound)
        throw new InputError("No key has this ID. Run: espalier key list");
      print(`Revoked the key ${id}.`);
    });
  const command = new Command("key").description("make, list and revoke API keys");
  for (const one of [create, list, revoke]) command.addCommand(addStorageOptions(one));
  return command;
}

function scopesIn(text: string): Scope[] {
  return text.split(",").map((part) => {
    const name = part.trim().toUpperCase().replaceAll("-", "_");
    const scope = scopes.find((known) => known === name);
    if (scope) return scope;
    throw new InvalidArgumentError(
      `There is no scope "${part}".${didYouMean(name, scopes) || ` Use: ${scopes.join(", ")}.`}`,
    );
  });
}
