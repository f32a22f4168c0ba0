import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import proto from "onnx-proto";
import { expect, test } from "vitest";
import { readExport } from "../../../../src/models/kinds/imported/read-export.js";
import { copyOf, editJson } from "./fixtures.js";

const { ModelProto, TensorProto } = proto.onnx;

const onnx = (edit) => (source) => {
  const path = join(source.folder, "model.onnx");
  const model = ModelProto.decode(readFileSync(path));
  edit(model.graph, model);
  writeFileSync(path, ModelProto.encode(model).finish());
};
const input = (name, edit) => onnx((graph) => edit(graph.input.find((own) => own.name === name)));
const without = (list, part) =>
  onnx((graph) => {
    graph[list] = graph[list].filter(({ name }) => !name.includes(part));
  });
const codes = (own) => (source) => editJson(source.codes, (all) => ({ ...all, "item-5": own }));
const remove = (name) => (source) => rmSync(join(source.folder, name));
const write = (name, text) => (source) => writeFileSync(join(source.folder, name), text);
const options = (given) => (source) => Object.assign(source, given);

test.each([
  [
    'The input "input_idz" of model.onnx is not one that Espalier can feed. Did you mean "input_ids"?',
    "gpt2",
    input("input_ids", (port) => Object.assign(port, { name: "input_idz" })),
  ],
  [
    'The input "user" of model.onnx is not one that Espalier can feed. It can feed input_ids, attention_mask, position_ids, cache_position, and a decoder\'s cache.',
    "gpt2",
    input("position_ids", (port) => Object.assign(port, { name: "user" })),
  ],
  [
    'The input "input_ids" of model.onnx is float. Export it as int64 or int32.',
    "gpt2",
    input("input_ids", ({ type }) =>
      Object.assign(type.tensorType, { elemType: TensorProto.DataType.FLOAT }),
    ),
  ],
  [
    'The input "input_ids" of model.onnx has a fixed batch size. Export it with dynamic axes.',
    "gpt2",
    input("input_ids", ({ type }) => type.tensorType.shape.dim.fill({ dimValue: 1 })),
  ],
  [
    'model.onnx has no input "input_ids". Export it again with Optimum.',
    "gpt2",
    without("input", "input_ids"),
  ],
  [
    "model.onnx has no input past_key_values. Export it with a task that ends in -with-past.",
    "gpt2",
    without("input", "past"),
  ],
  [
    'model.onnx has no output "present.0.value". Export it again with Optimum.',
    "gpt2",
    without("output", "value"),
  ],
  [
    "model.onnx has opset 11. Export it with opset 13 or later.",
    "gpt2",
    onnx((_, model) => model.opsetImport.fill({ version: 11 })),
  ],
  [
    /^model.onnx keeps the weight ".+" in another file\./,
    "gpt2",
    onnx(({ initializer }) => initializer[0].externalData.push({ key: "location", value: "w" })),
  ],
  [
    /^ONNX Runtime cannot run the model: .*Unheard/s,
    "gpt2",
    onnx(({ node }) => Object.assign(node.at(-1), { opType: "Unheard" })),
  ],
  [
    "The model's logits are not finite numbers. Check its weights.",
    "gpt2",
    onnx(({ initializer }) => initializer.map(({ rawData }) => rawData.fill(255))),
  ],
  [
    "model.onnx is not an ONNX file, or is cut short. Export it again.",
    "gpt2",
    write("model.onnx", "version https://git-lfs.github.com/spec/v1"),
  ],
  [/^The folder has no encoder_model.onnx\./, "t5", remove("encoder_model.onnx")],
  [/^The folder has no decoder: /, "t5", remove("decoder_model_merged.onnx")],
  [/^There is no config.json in /, "t5", remove("config.json")],
  [/^config.json, at "vocab_size": /, "t5", write("config.json", '{"model_type":"t5"}')],
  [/^There is no file .*codes.json\./, "t5", remove("codes.json")],
  [/^codes.json is not JSON: /, "t5", write("codes.json", "item,a,b")],
  [/^codes.json is not JSON: [^\n]+$/, "t5", write("codes.json", '{\n"a": [\nNaN,\n1]}')],
  [
    "codes.json is not UTF-8 text. Save it as UTF-8.",
    "gpt2",
    write("codes.json", Buffer.from('{"crème":[1,1,1]}', "latin1")),
  ],
  [/the integer code 1\. Say which token is code 0/, "t5", codes(["1", "1", "1"])],
  [
    "The model has 128 positions, too few for a prompt with one item. Shorten --prefix or --suffix.",
    "gpt2",
    options({ prefix: Array(124).fill(2) }),
  ],
  ["codes.json has no items. Give each item's codes.", "t5", write("codes.json", "{}")],
  [
    'codes.json, at "item-5.1": Give a token\'s name or a whole number.',
    "gpt2",
    codes([1, 0.5, 1]),
  ],
  [
    'In codes.json, the item "item-5" has 2 codes, and "item-0" has 3. Give every item as many.',
    "gpt2",
    codes([1, 2]),
  ],
  [
    'In codes.json, the item "item-5" has the token "<b_8>", which the folder\'s tokenizer does not have. Save the tokenizer that the model was trained with there.',
    "t5",
    codes(["<a_1>", "<b_8>", "<c_1>"]),
  ],
  [/but the folder has no tokenizer file/, "t5", remove("tokenizer.json")],
  [
    /has the token "<a_1>" \(40\), outside the model's vocabulary of 32\./,
    "t5",
    write("added_tokens.json", '{"<a_1>":40}'),
  ],
  [/another token on that level has the number 1 too/, "t5", codes(["<b_1>", "<b_1>", "<c_1>"])],
  [
    'In codes.json, the item "item-5" has the code 13, which is the token 32, outside the model\'s vocabulary of 32. Check that it is meant for this model.',
    "gpt2",
    codes([1, 1, 13]),
  ],
  [
    'In codes.json, the item "item-5" has the code 8 on level 1, where --token-offsets leaves room for codes up to 7. Check the offsets.',
    "gpt2",
    codes([8, 1, 1]),
  ],
  [/"item-5" has the code -1\. Give a number from 0/, "gpt2", codes([-1, 1, 1])],
  [/Say which token is code 0 of each level/, "gpt2", options({ tokenOffsets: undefined })],
  [/^--token-offsets has 2 numbers, but/, "gpt2", options({ tokenOffsets: [3, 11] })],
  [/^--prefix has the token 32, outside/, "gpt2", options({ prefix: [32] })],
  [
    "The model has 128 positions, too few for a history of 42 items. Give --history-length 41 or less.",
    "gpt2",
    options({ historyLength: 42 }),
  ],
])("it refuses: %s", async (message, name, spoil) => {
  const source = copyOf(name);
  spoil(source);
  await expect(readExport(source)).rejects.toMatchObject({
    name: "InputError",
    message: typeof message === "string" ? message : expect.stringMatching(message),
  });
});

test("a prompt may use every position that the model has", async () => {
  const source = { ...copyOf("gpt2"), historyLength: 41, suffix: [1, 1] };
  expect((await readExport(source)).ids).toHaveLength(60);
});

test("a code in quotes is a number, even if a token has it as its name", async () => {
  const source = copyOf("gpt2");
  const plain = await readExport(source);
  write("vocab.json", JSON.stringify({ ...[0, 1, 2, 3, 4, 5, 6, 7] }))(source);
  editJson(source.codes, (all) =>
    Object.fromEntries(Object.entries(all).map(([id, own]) => [id, own.map(String)])),
  );
  const { model } = await readExport(source);
  expect(model.codes).toEqual(plain.model.codes);
  expect(model.tokens).toEqual(plain.model.tokens);
});
