// Carries out the Dockerfile with no daemon. Each stage is a folder that stands in for its root, and
// this machine's Node for the base image.

import { exec, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import dockerignore from "@balena/dockerignore";

/** Gives the image's entry point. */
export async function runDockerfile(folder: string): Promise<string> {
  const context = join(folder, "context");
  copyContext(context);
  const steps =
    readFileSync("Dockerfile", "utf8")
      .replaceAll("\\\n", "")
      .match(/^[A-Z]+ .*/gm) ?? [];
  let [root, here] = ["", ""];
  for (const step of steps) {
    const [instruction, ...words] = step.split(/\s+/);
    if (instruction === "FROM") {
      root = join(folder, words[2] ?? "final");
      mkdirSync(join(root, "usr/local/bin"), { recursive: true });
    } else if (instruction === "WORKDIR") {
      here = join(root, words[0]);
      mkdirSync(here, { recursive: true });
    } else if (instruction === "COPY") {
      const stage = /^--from=(.+)/.exec(words[0])?.[1];
      const sources = words.slice(stage ? 1 : 0, -1);
      for (const source of sources)
        copy(
          join(stage ? join(folder, stage) : context, source),
          join(here, words.at(-1) as string),
        );
    } else if (instruction === "RUN") {
      // The base image has a user named node, and this machine may not.
      const command = words.join(" ").replaceAll(" /", ` ${root}/`).replace("-o node -g node", "");
      const env = {
        ...process.env,
        npm_config_local_prefix: here,
        npm_config_prefer_offline: "true",
      };
      await promisify(exec)(command, { cwd: here, env, maxBuffer: 2 ** 26 });
    }
  }
  return join(root, "usr/local/bin/espalier");
}

/** What a fresh clone has, less what .dockerignore drops. */
function copyContext(context: string): void {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const paths = execFileSync("git", listing, { encoding: "utf8" }).split("\0").slice(0, -1);
  const ignored = dockerignore
    .default({ ignorecase: false })
    .add(readFileSync(".dockerignore", "utf8"));
  for (const path of ignored.filter(paths)) cpSync(path, join(context, path));
}

/** A folder's content, or files by a name that may start with a star. */
function copy(source: string, target: string): void {
  const [from, name] = [dirname(source), basename(source)];
  if (name.startsWith("*")) {
    for (const file of readdirSync(from))
      if (file.endsWith(name.slice(1))) copy(join(from, file), target);
  } else if (statSync(source).isDirectory()) {
    mkdirSync(target, { recursive: true });
    execFileSync("cp", ["-alf", `${source}/.`, target]);
  } else cpSync(source, join(target, name));
}
