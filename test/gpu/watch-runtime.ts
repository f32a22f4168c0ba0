// Watches ONNX Runtime from outside: where its profile says each node ran, and what is sent to it.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-node";

export function watchRuntime(folder) {
  const sent = [];
  const freed = [];
  let count = 0;
  const create = InferenceSession.create;
  InferenceSession.create = async (bytes, options) => {
    const profile = { enableProfiling: true, profileFilePrefix: join(folder, `${count++}`) };
    const session = await create(bytes, { ...options, ...profile });
    const [run, release] = [session.run.bind(session), session.release.bind(session)];
    session.run = (feeds) => {
      for (const { location, cpuData } of Object.values(feeds)) {
        if (location === "cpu") sent.push(cpuData.byteLength);
      }
      return run(feeds);
    };
    session.release = () => {
      session.endProfiling();
      return release();
    };
    return session;
  };
  const dispose = Tensor.prototype.dispose;
  Tensor.prototype.dispose = function () {
    freed.push(4 * this.size);
    dispose.call(this);
  };
  const sum = (sizes) => sizes.splice(0).reduce((a, b) => a + b, 0);

  return {
    /** Each of these two counts from its last call. */
    bytesSent: () => sum(sent),
    bytesFreed: () => sum(freed),
    /** Such as "Add on CPUExecutionProvider", for all sessions, which must have been released. */
    placements() {
      const nodes = readdirSync(folder)
        .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")))
        .filter(({ cat }) => cat === "Node");
      return [...new Set(nodes.map(({ args }) => `${args.op_name} on ${args.provider}`))];
    },
  };
}
