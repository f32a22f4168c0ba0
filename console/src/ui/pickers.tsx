// Fields that search the server as you type. Typed text is never dropped: it becomes a choice, or it
// stays in the field and keeps its form from being sent.

import { skipToken, useApolloClient, useQuery } from "@apollo/client/react";
import { useCombobox } from "downshift";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { messageOf } from "../api/client";
import {
  advice,
  askingFor,
  type Choice,
  choiceNamed,
  choicesIn,
  choicesQuery,
  type Sort,
} from "./choices";
import { useLookups } from "./form";
import { useLatest } from "./use-latest";
import { useSettled } from "./use-settled";
import { useTitles } from "./use-titles";

interface PickerProps {
  label: string;
  sort: Sort;
  /** The ID of its one choice. Missing in a field that adds to a list. */
  value?: string;
  required?: boolean;
  /** Gives "" when a field that is not required has been emptied. */
  onPick(id: string): void;
}

export function Picker({ label, sort, value, required, onPick }: PickerProps): ReactNode {
  const [client, lookups] = [useApolloClient(), useLookups()];
  const [typed, setTyped] = useState<string>();
  const [isOpen, setOpen] = useState(false);
  const [failure, setFailure] = useState<string>();
  const latest = useLatest({ onPick, typed });
  const titleOf = useTitles(sort === "item" && value ? [value] : []);
  const text = typed?.trim() ?? "";
  const search = useSettled(text);
  const menu = useQuery(choicesQuery, isOpen ? { variables: askingFor(sort, search) } : skipToken);
  // The choices for an earlier text are not offered, since a quick hand would take one unseen.
  const isFresh = search === text && !menu.loading;
  const choices = isOpen && isFresh ? choicesIn(menu.data) : [];

  /** Enter also takes the only match, whatever its name. */
  async function lookUp(takesOnlyMatch: boolean): Promise<boolean> {
    // In a list, the next ID may be typed before this one is found.
    const left = value === undefined ? undefined : typed;
    setTyped(left);
    try {
      const { data } = await client.query({
        query: choicesQuery,
        variables: askingFor(sort, text),
      });
      const found = choicesIn(data);
      const choice =
        choiceNamed(text, found) ?? (takesOnlyMatch && found.length === 1 ? found[0] : undefined);
      if (value !== undefined && latest.current.typed !== left) return true;
      if (!choice)
        throw new Error(
          `“${text}”: ${found.length > 0 ? "Choose one from the list." : advice[sort].none}`,
        );
      flushSync(() => {
        latest.current.onPick(choice.id);
        if (value !== undefined) setTyped(undefined);
      });
      return true;
    } catch (error) {
      flushSync(() => {
        setFailure(messageOf(error));
        setTyped((now) => now ?? typed);
        if (takesOnlyMatch) setOpen(true);
      });
      return false;
    }
  }

  function settle(takesOnlyMatch: boolean): void {
    if (typed === undefined) return;
    if (text === "") {
      if (value && required) return;
      if (value) onPick("");
      setTyped(undefined);
      return;
    }
    const lookup = lookUp(takesOnlyMatch).finally(() => lookups.delete(lookup));
    lookups.add(lookup);
  }

  const box = useCombobox({
    items: choices,
    isOpen,
    selectedItem: null,
    inputValue: typed ?? (value ? titleOf(value) : ""),
    itemToString: (choice) => choice?.id ?? "",
    // Leaving the field takes no choice that the pointer merely rests on.
    stateReducer: (state, { type, changes }) =>
      type === useCombobox.stateChangeTypes.InputBlur
        ? { ...changes, selectedItem: state.selectedItem }
        : changes,
    onIsOpenChange: (changes) => setOpen(changes.isOpen),
    onSelectedItemChange({ selectedItem }): void {
      if (!selectedItem) return;
      setTyped(undefined);
      setFailure(undefined);
      onPick(selectedItem.id);
    },
  });
  const isUnsettled = typed !== undefined || (required && !value);
  const mistake = isUnsettled ? (failure ?? "Choose one from the list.") : "";
  return (
    <div className="field picker">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the props name the input */}
      <label {...box.getLabelProps()}>{label}</label>
      <input
        {...box.getInputProps({
          ref: (input: HTMLInputElement | null) => input?.setCustomValidity(mistake),
          onFocus: ({ currentTarget }) =>
            typed === undefined && (currentTarget as HTMLInputElement).select(),
          onChange({ currentTarget }): void {
            setTyped((currentTarget as HTMLInputElement).value);
            setFailure(undefined);
          },
          onKeyDown(event): void {
            if (event.key === "Escape") {
              // Otherwise a dialog around it would close too.
              if (isOpen || typed !== undefined) event.preventDefault();
              setTyped(undefined);
              setFailure(undefined);
            }
            if (event.key !== "Enter" || typed === undefined || choices[box.highlightedIndex])
              return;
            event.preventDefault();
            settle(true);
          },
          onBlur: () => settle(false),
        })}
        placeholder={advice[sort].placeholder}
        aria-invalid={failure ? true : undefined}
      />
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a click on a choice must leave the focus in the field */}
      <div className="menu" hidden={!isOpen} onMouseDown={(event) => event.preventDefault()}>
        <ul {...box.getMenuProps()}>
          {choices.map((choice, index) => (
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
          <small>
            {menu.error ? messageOf(menu.error) : isFresh ? advice[sort].none : "Searching…"}
          </small>
        )}
      </div>
      {failure && (
        <small className="mistake" role="alert">
          {failure}
        </small>
      )}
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
            <button
              type="button"
              aria-label={`Remove ${title || id}`}
              // After a double click's first half, the next chip stands under the pointer.
              onClick={({ detail }) => detail < 2 && onRemove(id)}
            >
              <X />
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function ManyPicker({
  ids,
  onChange,
  ...rest
}: Pick<PickerProps, "label" | "sort"> & {
  ids: readonly string[];
  onChange(ids: string[]): void;
}): ReactNode {
  const titleOf = useTitles(rest.sort === "item" ? ids : []);
  const without = (id: string): string[] => ids.filter((other) => other !== id);
  return (
    <div className="stack tight">
      <Picker {...rest} onPick={(id) => onChange([...without(id), id])} />
      <Chips
        choices={ids.map((id) => ({ id, title: titleOf(id) }))}
        onRemove={(id) => onChange(without(id))}
      />
    </div>
  );
}
