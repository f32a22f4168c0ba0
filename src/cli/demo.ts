// espalier demo

import { Command } from "commander";
import { demoKeyOf } from "../access/keys.js";
import { generateDemoShop } from "../demo/demo-shop.js";
import { exampleQueries } from "../demo/examples.js";
import { stockShop } from "../demo/stock.js";
import { playTraffic } from "../demo/traffic.js";
import { countModels } from "../store/models/models.js";
import { trainModel } from "../training/train-model.js";
import { withTemporaryFolder } from "./files.js";
import { withProgress } from "./progress.js";
import { addServingOptions, type ServingOptions, serveUntilInterrupted } from "./serve.js";

export function demoCommand(): Command {
  return addServingOptions(new Command("demo"))
    .description(
      "generate a sample shop with a month of traffic, train and serve; in a temporary folder unless you name one",
    )
    .action(demo);
}

async function demo(options: ServingOptions): Promise<void> {
  const { DATABASE_URL, ESPALIER_DATA } = process.env;
  if (options.data || DATABASE_URL || ESPALIER_DATA) return serveDemo(options);
  return withTemporaryFolder("espalier-demo-", (data) => serveDemo({ ...options, data }));
}

function serveDemo(options: ServingOptions): Promise<void> {
  const shop = generateDemoShop();
  const givenKey = process.env.ESPALIER_ADMIN_KEY?.trim();
  let adminKey = "";
  const isKeyShared = !givenKey && ["127.0.0.1", "localhost", "::1"].includes(options.host);
  console.error(`The sample shop has ${shop.users.length} users and ${shop.events.length} events.`);
  return serveUntilInterrupted(options, {
    logLevel: "warn",
    async prepare(db, signal) {
      await stockShop(db, shop);
      adminKey = givenKey || (await demoKeyOf(db));
      const task = { kind: "generative", settings: {}, activate: true };
      if ((await countModels(db)) === 0) {
        await withProgress(({ report }) => trainModel(db, task, { signal, report }));
        await withProgress(({ report }) => playTraffic(db, shop, { signal, report }));
      }
      const explorer = { queries: exampleQueries(shop), key: isKeyShared ? adminKey : undefined };
      return { adminKey, explorer, runsJobs: true };
    },
    announce(url): void {
      const query = `{ recommendations(userId: "${shop.users[0].id}", first: 3) { nodes { title } } }`;
      if (!givenKey) console.log(`Admin key: ${adminKey}`);
      console.log(`Serving the console at ${new URL("/console/", url)}${isKeyShared ? `#key=${adminKey}` : ""}
Serving GraphQL at ${url}

Open the first address in a browser, the second for queries that are ready to run, or try:

  curl ${url} -H "Authorization: Bearer ${givenKey ? "$ESPALIER_ADMIN_KEY" : adminKey}" \\
    -H 'Content-Type: application/json' -d '${JSON.stringify({ query })}'

Ctrl-C stops it.`);
    },
  });
}
