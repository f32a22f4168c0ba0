// The tarball, installed into an empty folder, and the manual's examples against its demo.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { generateDemoShop } from "../src/demo/demo-shop.js";
import { exampleQueries } from "../src/demo/examples.js";
import { atEnd } from "./support/cleanups.js";
import { espalier, startEspalier } from "./support/cli.js";
import { temporaryFolder } from "./support/database.js";
import { apiOf, clients } from "./support/server.js";

const cwd = temporaryFolder();
const installed = { cwd, program: join(cwd, "node_modules/.bin/espalier") };
const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name)),
];
// Without what npm test hands down, which would switch off install scripts as this repository does.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(ignore_scripts|local_prefix)|package_)/.test(name),
  ),
);
const run = async (command, args, options) =>
  (await promisify(execFile)(command, args, { env, cwd, maxBuffer: 2 ** 26, ...options })).stdout;
let files = [];

beforeAll(async () => {
  const [packed] = JSON.parse(
    await run("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", cwd], {
      cwd: ".",
    }),
  );
  files = packed.files.map(({ path }) => path);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  await run("npm", ["install", "--no-audit", "--prefer-offline", `./${packed.filename}`]);
}, 400_000);

async function serving(args) {
  const server = startEspalier([...args, "--port", "0"], installed);
  atEnd(() => server.child.kill("SIGKILL"));
  const [, key, url] = await server.printed(/Admin key: (\S+).*GraphQL at (\S+)\n/s);
  return { ...server, key, url, api: apiOf(clients["graphql-request"](url, key)) };
}

test("it holds no tests or data, and brings neither Prisma's command line nor a compiler", () => {
  expect(
    files.filter(
      (path) =>
        !/^(dist\/|node_modules\/|prisma\/migrations\/|\w+\.graphql$|README|CHANGELOG|LICENSE|package\.json)/.test(
          path,
        ),
    ),
  ).toEqual([]);
  expect(
    ["prisma", "typescript", "tsx", "vite"].filter((name) =>
      existsSync(join(cwd, "node_modules", name)),
    ),
  ).toEqual([]);
});

test("its demo serves the console, answers every example in the explorer and the manual, and keeps its edits and key", {
  timeout: 300_000,
}, async () => {
  const { api, key, url, child, finished, printed } = await serving(["demo", "--data", "demo"]);
  const page = await fetch(new URL("/", url));
  const [, script] = /src="(.+?\.js)"/.exec(await page.text());
  expect((await fetch(new URL(script, page.url))).status).toBe(200);

  const written = pages.flatMap((path) =>
    [...readFileSync(path, "utf8").matchAll(/^```graphql\n(.*?)^```/gms)].map(([, query]) => query),
  );
  expect(written.length).toBeGreaterThan(10);
  const [, suggested] = await printed(/ -d '(.*)'/);
  for (const query of [
    JSON.parse(suggested).query,
    ...exampleQueries(generateDemoShop()),
    ...written,
  ]) {
    const data = await api.ask(query);
    expect(Object.values(data), query).not.toContain(null);
    expect(JSON.stringify(data), query).not.toMatch(/"userErrors":\[\{|"(nodes|edges)":\[\]/);
  }
  await api.upsertSet("gifts", { rule: "price <= 7" });
  await api.deleteSet("outdoors");
  const settings =
    "{ constraintSets { nodes { id rule } } placements { nodes { id version } } status { items events } }";
  const edited = await api.ask(settings);
  child.kill("SIGINT");
  expect(await finished).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Training .* loss \d/),
  });

  const again = await serving(["demo", "--data", "demo"]);
  expect([again.key, await again.api.ask(settings)]).toEqual([key, edited]);
  again.child.kill("SIGINT");
});

test("it tells its own version, not that of the project around it", async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(await espalier(["--version"], installed)).toMatchObject({
    status: 0,
    stdout: `${version}\n`,
  });
});

test("it imports, trains and serves", async () => {
  writeFileSync(join(cwd, "items.csv"), "id,title\na,Tea\nb,Tea Pot\nc,Boots\n");
  writeFileSync(join(cwd, "events.csv"), "user,item\nu,a\nu,b\nv,a\n");
  for (const args of [
    ["import", "items", "items.csv"],
    ["import", "events", "events.csv"],
    ["train"],
  ])
    expect(await espalier(args, installed)).toMatchObject({ status: 0 });
  const { api } = await serving(["serve"]);
  expect((await api.recommend({ userId: "v" })).edges).toMatchObject([
    { source: "MODEL", node: { id: "b" } },
    { node: { id: "c" } },
  ]);
});

test("the manual's use of the test server compiles strictly, and runs", async () => {
  const [, source] = /^```ts\n(import \{ startTestServer.*?)^```/ms.exec(
    readFileSync("docs/frontend.md", "utf8"),
  );
  writeFileSync(join(cwd, "shop.ts"), source);
  await run(resolve("node_modules/.bin/tsc"), [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "shop.ts",
  ]);
  expect(await run(process.execPath, ["shop.js"])).toBe("mug\n");
});

test("every link in the manual leads to a file, and to a heading in it", () => {
  const anchorsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((path) =>
    [...readFileSync(path, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(path), file) : path;
        return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});
