// Settles which of several ways to read a column is meant, from all of its cells.

export interface Reading {
  name: string;
  read(text: string): number | undefined;
}

export interface Cell {
  line: number;
  text: string;
}

/** A cell whose value differs between two readings that both fit its column. */
export interface Doubt extends Cell {
  between: [Reading, Reading];
}

export class ReadingSurvey {
  readCount = 0;
  firstUnread?: Cell;
  private lastRead?: string;
  private readonly ruledOut = new Set<Reading>();
  private readonly doubts = new Map<number, Doubt>();

  constructor(private readonly readings: Reading[]) {}

  see(text: string, line: number): void {
    if (text === this.lastRead) {
      this.readCount++;
      return;
    }
    const { readings } = this;
    const values = readings.map(({ read }) => read(text));
    if (values.every((value) => value === undefined)) {
      this.firstUnread ??= { line, text };
      return;
    }
    this.readCount++;
    this.lastRead = text;
    values.forEach((value, a) => {
      if (value === undefined) this.ruledOut.add(readings[a]);
      for (let b = 0; b < a && value !== undefined; b++) {
        const pair = a * readings.length + b;
        if (values[b] === undefined || values[b] === value || this.doubts.has(pair)) continue;
        this.doubts.set(pair, { line, text, between: [readings[b], readings[a]] });
      }
    });
  }

  /** Settles a doubt by the same column in other files, unless those disagree. */
  learnFrom(others: ReadingSurvey[]): void {
    if (!this.doubt || this.isMixed) return;
    const unfit = new Set(
      others.flatMap(({ ruledOut }) => Array.from(ruledOut, ({ name }) => name)),
    );
    if (this.possible.every(({ name }) => unfit.has(name))) return;
    for (const reading of this.readings) if (unfit.has(reading.name)) this.ruledOut.add(reading);
  }

  /** The readings that fit every cell, or all of them where the column mixes spellings. */
  get possible(): Reading[] {
    const fitting = this.readings.filter((reading) => !this.ruledOut.has(reading));
    return fitting.length > 0 ? fitting : this.readings;
  }

  get sawTwoMeanings(): boolean {
    return this.doubts.size > 0;
  }

  get isMixed(): boolean {
    return this.ruledOut.size === this.readings.length;
  }

  get doubt(): Doubt | undefined {
    const { possible } = this;
    return [...this.doubts.values()].find(({ between }) =>
      between.every((reading) => possible.includes(reading)),
    );
  }

  /** To be used only where there is no doubt. */
  reader(): Reading["read"] {
    const { possible } = this;
    return (text) => {
      for (const { read } of possible) {
        const value = read(text);
        if (value !== undefined) return value;
      }
      return undefined;
    };
  }
}
