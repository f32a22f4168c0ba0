// Fields that search the server as you type, since a shop has too many of everything to list.

import { skipToken, useQuery } from "@apollo/client/react";
import { useCombobox } from "downshift";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messageOf } from "../api/client";
import { graphql } from "../generated";
import { useSettled } from "./use-settled";

export interface Choice {
  id: string;
  title?: string | null;
}

type Sort = "item" | "user" | "set";

const choicesQuery = graphql(`
  query Choices($search: String!, $id: ID!, $item: Boolean!, $user: Boolean!, $set: Boolean!) {
    item(id: $id) @include(if: $item) { id title }
    items(search: $search, first: 8) @include(if: $item) { nodes { id title } }
    users(search: $search, first: 8) @include(if: $user) { nodes { id } }
    constraintSets(search: $search, first: 8) @include(if: $set) { nodes { id } }
  }
`);

const advice: Record<Sort, { placeholder: string; none: string }> = {
  item: {
    placeholder: "A word of its title, or its ID",
    none: "No item matches. Type a whole word, or a whole ID.",
  },
  user: {
    placeholder: "The start of their ID",
    none: "No user's ID starts like that. Try fewer letters.",
  },
  set: { placeholder: "A part of its ID", none: "No set matches. Make one under Constraint sets." },
};

interface PickerProps {
  label: string;
  sort: Sort;
  /** Shown in the field, where it holds one choice. */
  value?: string;
  onPick(choice: Choice): void;
}

export function Picker({ label, sort, value = "", onPick }: PickerProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const [isOpen, setOpen] = useState(false);
  const search = useSettled(typed?.trim() ?? "");
  const variables = {
    search,
    id: search,
    item: sort === "item",
    user: sort === "user",
    set: sort === "set",
  };
  const { data, error } = useQuery(choicesQuery, isOpen ? { variables } : skipToken);
  const listed = data?.items?.nodes ?? data?.users?.nodes ?? data?.constraintSets?.nodes ?? [];
  const choices: Choice[] = data?.item
    ? [data.item, ...listed.filter(({ id }) => id !== data.item?.id)]
    : listed;
  const box = useCombobox({
    items: choices,
    isOpen,
    selectedItem: null,
    inputValue: typed ?? value,
    itemToString: (choice) => choice?.id ?? "",
    onIsOpenChange(changes): void {
      setOpen(changes.isOpen);
      if (!changes.isOpen) setTyped(undefined);
    },
    onSelectedItemChange: ({ selectedItem }) => selectedItem && onPick(selectedItem),
  });
  return (
    <div className="field picker">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the props name the input */}
      <label {...box.getLabelProps()}>{label}</label>
      <input
        {...box.getInputProps({
          onChange: ({ currentTarget }) => setTyped((currentTarget as HTMLInputElement).value),
        })}
        placeholder={advice[sort].placeholder}
      />
      <div className="menu" hidden={!isOpen}>
        <ul {...box.getMenuProps()}>
          {isOpen &&
            choices.map((choice, index) => (
              <li
                key={choice.id}
                {...box.getItemProps({ item: choice, index })}
                data-current={index === box.highlightedIndex}
              >
                {choice.title || choice.id} {choice.title && <small>{choice.id}</small>}
              </li>
            ))}
        </ul>
        {choices.length === 0 && (
          <small>{error ? messageOf(error) : data ? advice[sort].none : "Searching…"}</small>
        )}
      </div>
    </div>
  );
}

export function Chips({
  choices,
  onRemove,
}: {
  choices: Choice[];
  onRemove?(id: string): void;
}): ReactNode {
  if (choices.length === 0) return null;
  return (
    <ul className="chips">
      {choices.map(({ id, title }) => (
        <li key={id}>
          <span className="clipped">{title || id}</span>
          {onRemove && (
            <button type="button" aria-label={`Remove ${title || id}`} onClick={() => onRemove(id)}>
              <X />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function ManyPicker({
  choices,
  onChange,
  ...rest
}: Pick<PickerProps, "label" | "sort"> & {
  choices: Choice[];
  onChange(choices: Choice[]): void;
}): ReactNode {
  const without = (id: string): Choice[] => choices.filter((choice) => choice.id !== id);
  return (
    <div className="stack tight">
      <Picker {...rest} onPick={(choice) => onChange([...without(choice.id), choice])} />
      <Chips choices={choices} onRemove={(id) => onChange(without(id))} />
    </div>
  );
}

export function SetsPicker({
  ids,
  onChange,
}: {
  ids: readonly string[];
  onChange(ids: string[]): void;
}): ReactNode {
  return (
    <ManyPicker
      label="Inside the sets"
      sort="set"
      choices={ids.map((id) => ({ id }))}
      onChange={(choices) => onChange(choices.map(({ id }) => id))}
    />
  );
}
