// A real Chromium, with pages that note every error and every request.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { atEnd } from "./cleanups.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  )
  .find(existsSync);
const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

let launching = null;

/** Where Chromium is missing, skips the test and says why. In CI that is a failure. */
export async function openPage({ skip }, options = {}) {
  if (!executablePath) {
    const reason = "Chromium is not installed: there is no chromium on the PATH.";
    if (process.env.CI) throw new Error(reason);
    skip(reason);
  }
  if (!launching) {
    launching = chromium.launch({ executablePath });
    atEnd(async () => {
      await (await launching).close();
      launching = null;
    });
  }
  const context = await (await launching).newContext({
    viewport: { width: 1280, height: 900 },
    ...options,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(45_000);
  const faults = [];
  // A test may cut a connection on purpose.
  const isCut = (message) => message.text().includes("ERR_CONNECTION_RESET");
  page.on(
    "console",
    (message) => message.type() === "error" && !isCut(message) && faults.push(message.text()),
  );
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    if (dialog.type() === "beforeunload") return dialog.accept();
    faults.push(`A dialog opened: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on(
    "request",
    (request) =>
      /^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) ||
      faults.push(`It asked for ${request.url()}`),
  );
  onTestFinished(async () => {
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Also fails if the page scrolls sideways. */
export async function expectAccessible(page) {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  await page.evaluate(`window.axe ? 0 : void (function () { ${axe} }).call(window)`);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    page.url(),
  ).toEqual([]);
  expect(
    await page.evaluate("document.documentElement.scrollWidth - innerWidth"),
    page.url(),
  ).toBeLessThanOrEqual(0);
}
