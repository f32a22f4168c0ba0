// The fields that say who asks, and for which kind of list.

import type { ReactNode } from "react";
import type { ListKind, Popularity } from "../generated/graphql";
import { SelectField, TextField } from "../ui/form";
import { parsedJson } from "../ui/json";
import { ManyPicker, Picker } from "../ui/pickers";
import { kinds, popularities } from "./kinds";
import { changeTrial, useTrial } from "./trial";
import { useShopper } from "./use-list";

export function ShopperField(): ReactNode {
  return (
    <Picker
      label="User"
      sort="user"
      value={useShopper() ?? ""}
      onPick={(user) => changeTrial({ user })}
    />
  );
}

export function KindFields(): ReactNode {
  const { kind, items, text, by } = useTrial();
  const label = kinds[kind].items;
  return (
    <>
      <SelectField
        label="Kind of list"
        value={kind}
        options={Object.entries(kinds).map(([one, { name }]) => [one as ListKind, name])}
        onChange={(next) => changeTrial({ kind: next })}
      />
      {label &&
        (kind === "SIMILAR" ? (
          <Picker
            label={label}
            sort="item"
            value={items.at(-1) ?? ""}
            onPick={(id) => changeTrial({ items: id ? [id] : [] })}
          />
        ) : (
          <ManyPicker
            label={label}
            sort="item"
            ids={items}
            onChange={(ids) => changeTrial({ items: ids })}
          />
        ))}
      {kind === "SEARCH" && (
        <TextField
          label="Searches for"
          type="search"
          value={text}
          onChange={(next) => changeTrial({ text: next })}
        />
      )}
      {kind === "POPULAR" && (
        <SelectField
          label="Counts"
          value={by}
          options={Object.entries(popularities) as [Popularity, string][]}
          onChange={(next) => changeTrial({ by: next })}
        />
      )}
    </>
  );
}

export function VariablesField(): ReactNode {
  const text = useTrial(({ variables }) => variables);
  return (
    <TextField
      label="Variables"
      placeholder='{"market": "de"}'
      value={text}
      onChange={(variables) => changeTrial({ variables })}
      hint={
        text.trim() && parsedJson(text) === undefined
          ? "This is not JSON yet. Put names and texts in double quotes."
          : "For the $names in a rule."
      }
    />
  );
}
