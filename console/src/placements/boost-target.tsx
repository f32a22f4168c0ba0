// Which items a boost moves. A value, such as a category, is saved as the rule that asks for it.

import { type ReactNode, useState } from "react";
import { useAttributes, useCommonValues } from "../catalog/use-attributes";
import type { BoostInput } from "../generated/graphql";
import { RuleEditor } from "../rules/rule-editor";
import { literal, nameInRule } from "../rules/writing";
import { SelectField, TextField } from "../ui/form";
import { Picker } from "../ui/pickers";

type Target = Pick<BoostInput, "constraintSet" | "rule">;
type Way = "value" | "set" | "rule";

const ways: [Way, string][] = [
  ["value", "By a value"],
  ["set", "By a set"],
  ["rule", "By a rule"],
];
const byValue = /^(?:([\p{L}\p{N}_]+)|`([^`]+)`) = '((?:[^']|'')*)'$/u;

interface BoostTargetProps {
  boost: Target;
  mistake?: string;
  onChange(target: Target): void;
}

export function BoostTarget({
  boost: { constraintSet, rule },
  mistake,
  onChange,
}: BoostTargetProps): ReactNode {
  const [match] = useState(byValue.exec(rule ?? ""));
  const [way, setWay] = useState<Way>(constraintSet ? "set" : match || !rule ? "value" : "rule");
  const [typed, setTyped] = useState({
    name: match?.[1] ?? match?.[2],
    value: match?.[3].replaceAll("''", "'") ?? "",
  });
  const names = useAttributes().flatMap(({ name, types }) => (types.includes("TEXT") ? name : []));
  const name =
    typed.name ?? names.find((one) => /categor|product_type|collection/i.test(one)) ?? "";
  const values = useCommonValues(way === "value" ? name : "");
  function askFor(next: { name: string; value: string }): void {
    setTyped({ ...next, name: next.name || undefined });
    const text = next.value.trim();
    onChange({
      constraintSet: null,
      rule: next.name && text ? `${nameInRule(next.name)} = ${literal(text)}` : null,
    });
  }
  return (
    <>
      <SelectField
        label="Which items"
        value={way}
        options={ways}
        onChange={(next) => {
          setWay(next);
          if (next === "value") askFor({ name, value: typed.value });
          else onChange({ constraintSet: null, rule: next === "rule" ? rule : null });
        }}
      />
      {way === "value" && (
        <>
          <SelectField
            label="Attribute"
            required
            value={name}
            options={[...new Set(["", ...names, name])].map((one) => [one, one])}
            onChange={(next) => askFor({ name: next, value: typed.value })}
          />
          <TextField
            label="Value"
            required
            suggestions={values}
            value={typed.value}
            onChange={(value) => askFor({ name, value })}
          />
        </>
      )}
      {way === "set" && (
        <Picker
          label="Set"
          sort="set"
          required
          value={constraintSet ?? ""}
          onPick={(id) => onChange({ constraintSet: id })}
        />
      )}
      {way === "rule" && (
        <RuleEditor
          value={rule ?? ""}
          mistake={mistake}
          onChange={(text) => onChange({ rule: text })}
        />
      )}
    </>
  );
}
