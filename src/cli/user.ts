// espalier user export

import { Command } from "commander";
import { InputError } from "../errors.js";
import { readUserData } from "../store/users/user-data.js";
import { addUrlOption, type RemoteOptions, remoteOf } from "./remote.js";
import { addStorageOptions, requireDatabase } from "./storage.js";

export function userCommand(): Command {
  const exportOne = addUrlOption(addStorageOptions(new Command("export")))
    .description("print everything that is stored about a user, as JSON")
    .argument("<id>", "the user, or a guest who was merged into them")
    .action(async (id: string, options: RemoteOptions) => {
      const data = await read(id, options);
      if (!data) throw new InputError(`Nothing is stored about the user ${JSON.stringify(id)}.`);
      console.log(JSON.stringify(data, null, 2));
    });
  return new Command("user").description("see what is stored about a user").addCommand(exportOne);
}

async function read(id: string, options: RemoteOptions): Promise<unknown> {
  const remote = remoteOf(options);
  const query = "query ($id: ID!) { userData(id: $id) }";
  if (remote) return (await remote.ask<{ userData: unknown }>(query, { id })).userData;
  const useDatabase = requireDatabase(options, "There are no users", "import events FILE");
  return useDatabase((db) => readUserData(db, id));
}
