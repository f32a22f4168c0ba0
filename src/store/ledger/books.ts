// One transaction's entries in the ledger. Every change to a page or a credit goes through here, so
// that the sums stay what adding up all pages and credits would give.

import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "../database/database.js";
import { EventTypes } from "../events/types.js";
import type { Ledger } from "../generated/client.js";
import type { Credit, Rules } from "./attribution.js";
import { writeCredits } from "./credits.js";
import { Calendar, dayMs } from "./days.js";
import { EarningChanges } from "./earnings.js";
import { addResponses, type Shown } from "./pages.js";
import { type PageChange, updateParticipants } from "./participants.js";

type Responses = Pick<Shown, "id" | "clicks" | "conversions">;

export class Books {
  readonly calendar: Calendar;
  /** The accounts whose spending is added up again. */
  readonly spenders = new Set<string>();
  private readonly earnings = new EarningChanges();
  private readonly pages: PageChange[] = [];

  private constructor(
    readonly tx: Transaction,
    readonly state: Ledger,
  ) {
    this.calendar = new Calendar(state.timeZone);
  }

  /** Waits until no other transaction has them open. */
  static async open(tx: Transaction): Promise<Books> {
    const [state] = await tx.$queryRaw<Ledger[]>`SELECT * FROM "Ledger" FOR UPDATE`;
    return new Books(tx, state);
  }

  async readRules(): Promise<Rules> {
    const { attributionDays, since } = this.state;
    return {
      types: await EventTypes.read(this.tx),
      calendar: this.calendar,
      windowMs: attributionDays * dayMs,
      sinceMs: since?.getTime() ?? Infinity,
    };
  }

  addPages(pages: Shown[]): void {
    for (const page of pages) {
      this.earnings.addPage(page, 1);
      this.pages.push({ after: page });
    }
  }

  /** For pages whose users leave the experiments too. */
  removePages(pages: Shown[]): void {
    for (const page of pages) this.earnings.addPage({ ...page, clicks: 0, conversions: 0 }, -1);
  }

  async replaceCredits(before: Credit[], after: Credit[]): Promise<void> {
    const [removed, added] = [without(before, after), without(after, before)];
    await writeCredits(this.tx, removed, added);
    const responses = new Map<string, Responses>();
    const enter = (credit: Credit, sign: 1 | -1): void => {
      this.earnings.addCredit(credit, sign);
      if (!credit.place || credit.outcome === "NOTHING") return;
      const id = credit.place.requestId;
      const change = responses.get(id) ?? { id, clicks: 0, conversions: 0 };
      change[credit.outcome === "CLICK" ? "clicks" : "conversions"] += sign;
      responses.set(id, change);
    };
    for (const credit of removed) enter(credit, -1);
    for (const credit of added) enter(credit, 1);

    const changes = [...responses.values()].filter((one) => one.clicks || one.conversions);
    for (const page of await addResponses(this.tx, changes)) {
      const { clicks, conversions } = responses.get(page.id) as Responses;
      const then = { clicks: page.clicks - clicks, conversions: page.conversions - conversions };
      this.pages.push({ before: { ...page, ...then }, after: page });
    }
  }

  async close(): Promise<void> {
    const { tx, pages, spenders, state } = this;
    const lastFrozenDay = state.expiredBefore
      ? this.calendar.dayOf(state.expiredBefore.getTime())
      : -Infinity;
    await updateParticipants(tx, { pages, spenders, lastFrozenDay });
    await this.earnings.write(tx);
  }
}

function without(credits: Credit[], others: Credit[]): Credit[] {
  const byNumber = new Map(others.map((credit) => [credit.number, credit]));
  return credits.filter((credit) => !isDeepStrictEqual(credit, byNumber.get(credit.number)));
}
