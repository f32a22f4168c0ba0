// All commands under one name.

import { createRequire } from "node:module";
import { Command } from "commander";

const { version }: { version: string } = createRequire(import.meta.url)("../../package.json");

/** Loading every command's code takes longer than most of them run. */
const commands: Record<string, () => Promise<Command>> = {
  demo: async () => (await import("./demo.js")).demoCommand(),
  import: async () => (await import("./import.js")).importCommand(),
  train: async () => (await import("./train.js")).trainCommand(),
  evaluate: async () => (await import("./evaluate.js")).evaluateCommand(),
  settings: async () => (await import("./settings.js")).settingsCommand(),
  tokenizer: async () => (await import("./tokenizer.js")).tokenizerCommand(),
  model: async () => (await import("./model.js")).modelCommand(),
  serve: async () => (await import("./serve.js")).serveCommand(),
  worker: async () => (await import("./worker.js")).workerCommand(),
  status: async () => (await import("./status.js")).statusCommand(),
  key: async () => (await import("./keys.js")).keyCommand(),
  user: async () => (await import("./user.js")).userCommand(),
  config: async () => (await import("./config.js")).configCommand(),
  recommend: async () => (await import("./recommend.js")).recommendCommand(),
  audience: async () => (await import("./audience.js")).audienceCommand(),
  report: async () => (await import("./report.js")).reportCommand(),
  export: async () => (await import("./snapshot.js")).exportCommand(),
  restore: async () => (await import("./snapshot.js")).restoreCommand(),
};

/** It has only the named command, if there is one of that name. */
export async function programFor(name = ""): Promise<Command> {
  const program = new Command("espalier")
    .description("Recommendations that obey live constraints, over GraphQL.")
    .version(version);
  for (const load of Object.hasOwn(commands, name) ? [commands[name]] : Object.values(commands))
    program.addCommand(await load());
  return program;
}
