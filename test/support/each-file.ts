// Runs before each test file. Files share a process, since loading the modules takes longer than
// most of them do, so each must leave nothing behind.

import { afterAll, vi } from "vitest";
import { cleanUp } from "./cleanups.js";

afterAll(async () => {
  await cleanUp();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});
