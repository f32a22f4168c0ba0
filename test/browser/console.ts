// Signs in to a server's console, and gives the moves that its tests share.

import { expect } from "vitest";
import { openPage } from "../support/browser.js";
import { adminKey } from "../support/server.js";

export const eventually = (read) => expect.poll(read, { timeout: 45_000 });

export async function signInTo(api, context, { key = adminKey, ...options } = {}) {
  const page = await openPage(context, options);
  await page.goto(new URL("/", api.url).href);
  await page.getByLabel("Key").fill(key);
  await page.keyboard.press("Enter");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true });
  return {
    page,
    button,
    link,
    see: (text) => page.getByText(text).first().waitFor(),
    async writeRule(text, name = "Rule") {
      await page.getByRole("textbox", { name }).focus();
      await page.keyboard.press("Control+a");
      await page.keyboard.insertText(text);
    },
    async pick(label, typed, option) {
      await page.getByRole("combobox", { name: label, exact: true }).fill(typed);
      await page.getByRole("option", { name: option }).first().click();
    },
    titles: () =>
      page
        .getByRole("list", { name: "Recommended items" })
        .first()
        .locator(".title")
        .allTextContents(),
  };
}
