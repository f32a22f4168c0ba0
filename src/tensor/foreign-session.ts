// Runs an ONNX file that another program wrote, as it is, on the CPU.

import { InputError } from "../errors.js";
import { dtypeOf, type Tensor, type TensorData } from "./graph.js";
import { loadRuntime, requireFeed, runtimeOptions } from "./runtime.js";

export interface ForeignSession {
  inputNames: readonly string[];
  outputNames: readonly string[];
  run(feeds: Record<string, Tensor>, output: string): Promise<Tensor>;
  release(): Promise<void>;
}

export async function openForeign(
  bytes: Uint8Array,
  name: string,
  threads = 1,
): Promise<ForeignSession> {
  const ort = await loadRuntime();
  const session = await ort.InferenceSession.create(bytes, runtimeOptions("cpu", threads)).catch(
    (error: Error) => {
      throw new InputError(`${name} is not an ONNX model that can run here: ${error.message}`);
    },
  );
  return {
    inputNames: session.inputNames,
    outputNames: session.outputNames,
    async run(feeds, output): Promise<Tensor> {
      const inputs = session.inputNames.map((input) => {
        const { data, shape } = requireFeed(feeds[input], input);
        return [input, new ort.Tensor(dtypeOf(data), data, shape)];
      });
      const { data, dims } = (await session.run(Object.fromEntries(inputs), [output]))[output];
      return { data: data as TensorData, shape: [...dims] };
    },
    release: (): Promise<void> => session.release(),
  };
}
