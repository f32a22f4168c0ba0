// Joins a run of CONTAINS on one name into one test, so that each text is read and folded once.

import type { Condition, Operand } from "./syntax.js";

interface WordTest {
  subject: Operand & { name: string };
  words: Operand[];
}

/** The same meaning: `a CONTAINS x OR a CONTAINS y`, and `NOT … AND NOT …`, become one part each. */
export function joinWordLists(kind: "and" | "or", parts: Condition[]): Condition[] {
  const joined: Condition[] = [];
  let run: WordTest | undefined;
  for (const part of parts) {
    const test = wordTestIn(kind === "or" ? part : part.kind === "not" ? part.part : undefined);
    if (test && test.subject.name === run?.subject.name) {
      run.words.push(...test.words);
      continue;
    }
    run = test;
    if (!test) {
      joined.push(part);
      continue;
    }
    const span = { start: part.start, end: part.end };
    const operand: Operand = { ...span, kind: "list", elements: test.words };
    const anyWord: Condition = {
      ...span,
      kind: "compare",
      subject: test.subject,
      comparisons: [{ operator: "CONTAINS", operand }],
    };
    joined.push(kind === "or" ? anyWord : { ...span, kind: "not", part: anyWord });
  }
  return joined;
}

function wordTestIn(condition?: Condition): WordTest | undefined {
  if (condition?.kind !== "compare") return undefined;
  const { subject, comparisons } = condition;
  const [{ operator, operand }] = comparisons;
  if (subject.kind !== "attribute" || subject.key) return undefined;
  if (operator !== "CONTAINS" || operand.kind !== "literal") return undefined;
  return { subject, words: [operand] };
}
