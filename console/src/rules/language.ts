// Colours for the rule language. The server alone says whether a rule is right.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

export const keywords = "AND OR NOT TRUE FALSE BETWEEN IN CONTAINS IS NULL NOW SET".split(" ");

const language = StreamLanguage.define({
  token(stream): string | null {
    if (stream.match(/^('[^']*'?|"[^"]*"?)/)) return "string";
    if (stream.match(/^\d[\w.]*/)) return "number";
    if (stream.match(/^(`[^`]*`?|\$?[\p{L}_][\p{L}\p{N}_]*)/u))
      return keywords.includes(stream.current().toUpperCase()) ? "keyword" : null;
    stream.next();
    return null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--warn)" },
]);

export const ruleLanguage: Extension = [language, syntaxHighlighting(colours)];
