// Flags for the processes that tests run in, and for the commands that they start.

/**
 * The embedded database is PostgreSQL in WebAssembly. By default V8 optimizes much of it in the
 * background as soon as it starts, which costs every process seconds of CPU time that a short test
 * never wins back. With this budget, only the functions that really run for long are optimized.
 */
export const nodeFlags = ["--wasm-tiering-budget=1000000000"];
