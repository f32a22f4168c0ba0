// The server words its advice for the API and the command line. This puts it in the words of people
// who have only the console, and names the page with the control.

export interface Worded {
  text: string;
  offer?: { label: string; path: string };
}

/** The labels of an upload's options, by the flag that the server's messages name. */
export const optionLabels = {
  map: "Which column is which",
  list: "Columns of lists",
  skip: "Columns to leave out",
  type: "Type",
  "date-format": "Order of dates",
  decimal: "Decimal sign",
  encoding: "Encoding",
  sheet: "Sheet",
  format: "Format",
};

const rewordings: [RegExp, string, Worded["offer"]?][] = [
  [/Run: espalier import \w+ FILE/, "", { label: "Upload a file", path: "/catalog/upload" }],
  [
    /, or run: espalier train/,
    ", or train a new model.",
    { label: "See the models", path: "/models" },
  ],
  [/Import it with: espalier import (\w+) FILE\.?/, "Under “It holds”, choose $1."],
  [/ activateModel overrules this\./, ""],
  [/ Only unblockItems undoes that\./, ""],
  [/ includeSeen lets it in\./, ""],
  [/ List them with the attributes query\./, " Ctrl-Space lists the attributes."],
  [/ List them with the \w+ query\./, ""],
  [/ Give it in variables\./, " Give it under Variables."],
  [/is not among itemIds/, "is not among the items to sort"],
  [/'s exclude names it/, " leaves it out by its ID"],
  [
    /is at version \d+, but version \d+ was expected\..*/,
    "has just been changed by someone else. Look at it, and try again.",
  ],
  [/does not exist, but version \d+ was expected\..*/, "has just been deleted by someone else."],
  [
    /set lowestLiking with setEventType/,
    "ask a developer to set the lowest rating that counts as a liking",
  ],
  [/(?:, or)? use --protocol leave-one-out/, ", or compare by each user's last event"],
  [/--kind generative/, "the kind Generative"],
  [/--set (\w+)=(\w+)/g, "the setting “$1”: $2"],
  [/, or a (?:whole )?file that espalier tokenizer wrote/, ""],
  [/^Variable "\$\w+".*/s, "A field is empty, or holds something that it cannot take."],
  [/(?<=^|\. )[^.]*\bespalier [a-z][^.]*(\.|$)/g, ""],
];

export function inStaffWords(message: string): Worded {
  const worded: Worded = {
    text: message.replace(/^At draft\.placement\.(\S+): /, (_, path) => placeOf(path.split("."))),
  };
  for (const [pattern, words, offer] of rewordings) {
    if (worded.text.search(pattern) < 0) continue;
    worded.text = worded.text.replace(pattern, words);
    worded.offer ??= offer;
  }
  worded.text = worded.text
    .replace(/--([a-z-]+)/g, (flag, name: keyof typeof optionLabels) =>
      Object.hasOwn(optionLabels, name) ? `the option “${optionLabels[name]}”:` : flag,
    )
    .replace(/”:(?=[.,]|$)/g, "”")
    .trim();
  return worded;
}

const partNames: Record<string, string> = {
  arms: "arm",
  pins: "pin",
  quotas: "quota",
  boosts: "boost",
  caps: "cap",
  where: "",
  options: "",
  constraintSet: "set",
  constraintSets: "set",
  itemId: "item",
  orderBy: "order",
  count: "places",
  most: "at most",
};

/** Such as "Arm 2, pin 1, position: ", for a path in a placement, whose places count from 0. */
export function placeOf(path: string[]): string {
  const place = path
    .map((step) => (/^\d+$/.test(step) ? String(Number(step) + 1) : (partNames[step] ?? step)))
    .filter(Boolean)
    .join(", ")
    .replace(/, (?=\d)/g, " ");
  return place && `${place[0].toUpperCase()}${place.slice(1)}: `;
}
