// What a test file has to undo when it ends.

const cleanups = [];

/** Runs when the test file ends, before whatever was registered earlier. */
export function atEnd(cleanup) {
  cleanups.push(cleanup);
}

export async function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}
