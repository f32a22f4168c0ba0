import type { QuantizedRows } from "../../src/tensor/quantized.js";

/** The numbers that quantized rows stand for. */
export const floatsIn = ({ values, scales, width }: QuantizedRows) =>
  Float32Array.from(values, (value, at) => value * scales[Math.floor(at / width)]);
