#!/usr/bin/env node

// The espalier command.

import { InputError } from "../errors.js";
import { outageOf } from "../store/database/failures.js";
import { programFor } from "./program.js";
import { guardTerminal, printError } from "./terminal.js";

const program = await programFor(process.argv[2]);
guardTerminal(program);
try {
  await program.parseAsync();
} catch (error) {
  const { message } = outageOf(error) ?? (error as Error);
  if (process.env.ESPALIER_DEBUG) console.error(error);
  else printError(...(error instanceof InputError ? message.split("\n") : [message]));
  process.exitCode = 1;
}
