// What a process knows to be wrong with its database.

export class Health {
  /** Why no statement gets an answer. */
  outage?: string;
  /** Why writes fail, while reads may go on. */
  writeProblem?: string;

  get problem(): string | undefined {
    return this.outage ?? this.writeProblem;
  }
}
