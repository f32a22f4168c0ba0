#!/usr/bin/env node
// The espalier command.

import { outageOf } from "../catalog/storage/failures.js";
import { program } from "./program.js";

try {
  await program.parseAsync();
} catch (error) {
  console.error(process.env.ESPALIER_DEBUG ? error : (outageOf(error) ?? (error as Error)).message);
  process.exitCode = 1;
}
