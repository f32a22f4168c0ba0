// A field for a rule, with completion, and the server's error underlined where it is.

import { useApolloClient } from "@apollo/client/react";
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { inStaffWords } from "../api/words";
import { completeRules } from "./completion";
import { ruleLanguage } from "./language";

interface RuleEditorProps {
  label?: string;
  value: string;
  onChange(value: string): void;
  /** The server's message about this rule. It starts with the place, which is underlined. */
  mistake?: string;
  hint?: ReactNode;
}

export function RuleEditor({
  label = "Rule",
  value,
  onChange,
  mistake,
  hint,
}: RuleEditorProps): ReactNode {
  const client = useApolloClient();
  const holder = useRef<HTMLDivElement>(null);
  const id = useId();
  const [view, setView] = useState<EditorView>();
  const onEdit = useEffectEvent((text: string) => text !== value && onChange(text));

  useEffect(() => {
    const editor = new EditorView({
      parent: holder.current as HTMLElement,
      extensions: [
        ruleLanguage,
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        autocompletion({ override: [completeRules(client)], icons: false }),
        placeholder("Such as: price <= 50"),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({
          "aria-labelledby": id,
          "aria-describedby": `${id}-hint`,
          tabindex: "0",
        }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && onEdit(state.doc.toString()),
        ),
      ],
    });
    setView(editor);
    return () => editor.destroy();
  }, [client, id]);

  useEffect(() => {
    // While it has the focus, the editor is ahead of the value and not behind it.
    if (view && !view.hasFocus && view.state.doc.toString() !== value)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: value } });
  }, [view, value]);

  useEffect(() => {
    view?.dispatch(setDiagnostics(view.state, diagnosticsOf(view.state.doc, mistake)));
  }, [view, mistake]);

  const hasPlace = mistake !== undefined;
  return (
    <div className="field">
      <span id={id} className="label">
        {label}
      </span>
      <div ref={holder} className="rule" data-invalid={hasPlace} />
      <small id={`${id}-hint`} className={hasPlace ? "mistake" : undefined} aria-live="polite">
        {hasPlace
          ? inStaffWords(mistake).text
          : (hint ?? "Like SQL's WHERE. Ctrl-Space lists the attributes.")}
      </small>
    </div>
  );
}

function diagnosticsOf(doc: Text, mistake = ""): Diagnostic[] {
  const [, line, column] = /^Line (\d+), column (\d+)/.exec(mistake)?.map(Number) ?? [];
  if (!line || !column || line > doc.lines) return [];
  const { from: start, text } = doc.line(line);
  // The server counts characters, and the editor UTF-16 units.
  const offset = [...text].slice(0, column - 1).join("").length;
  const [token] = /^[\p{L}\p{N}_$]+|^'[^']*'?|^.?/u.exec(text.slice(offset)) as RegExpExecArray;
  return [
    {
      from: start + offset,
      to: start + offset + token.length,
      severity: "error",
      message: inStaffWords(mistake).text,
    },
  ];
}
