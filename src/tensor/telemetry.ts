// Keeps ONNX Runtime from reporting home.

/**
 * Call it on the main thread before any worker starts: the runtime reads the process's real
 * environment, and a worker can only change its own copy.
 */
export function disableRuntimeTelemetry(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}
