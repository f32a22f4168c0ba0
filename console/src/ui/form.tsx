// A form that never fails in silence, and its labelled controls. What is valid is the browser's to judge.

import {
  type ComponentProps,
  createContext,
  type ReactNode,
  useContext,
  useId,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { Notice } from "./states";
import { useLatest } from "./use-latest";

/** Lookups that its fields have under way. Each gives whether it found what was typed. */
const Lookups = createContext(new Set<Promise<boolean>>());

export function useLookups(): Set<Promise<boolean>> {
  return useContext(Lookups);
}

const IsSending = createContext(false);

/** What is on its way cannot be called back, so this waits for the answer. */
export function CancelButton({
  onClick,
  children = "Cancel",
}: {
  onClick(): void;
  children?: ReactNode;
}): ReactNode {
  return (
    <button type="button" disabled={useContext(IsSending)} onClick={onClick}>
      {children}
    </button>
  );
}

export function isSending(within: ParentNode): boolean {
  return within.querySelector('form[data-sending="true"], button[aria-busy="true"]') !== null;
}

export function hasUnsentTyping(within: ParentNode): boolean {
  return within.querySelector('dialog form[data-typed="true"]') !== null;
}

export function Form({
  onSubmit,
  className = "stack",
  children,
}: {
  /** Gives something if what was typed is now stored. */
  onSubmit(): unknown;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const [lookups] = useState(() => new Set<Promise<boolean>>());
  const [fault, setFault] = useState<string>();
  const [typing, setTyping] = useState({ done: 0, sent: 0 });
  const latest = useLatest({ onSubmit, typing });
  const [isBusy, setBusy] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    const areFound = (await Promise.all(lookups)).every(Boolean);
    // So that the fields, and what is sent, have what the lookups found.
    flushSync(() => setFault(undefined));
    const invalid = form.querySelector<HTMLInputElement>(":invalid:not(fieldset)");
    if (invalid) return setFault(reveal(invalid));
    if (!areFound) return setFault("Something that you typed was not found.");
    const { done } = latest.current.typing;
    if (await latest.current.onSubmit()) setTyping((now) => ({ ...now, sent: done }));
  }
  return (
    <form
      className={className}
      noValidate
      data-sending={isBusy}
      data-typed={typing.done > typing.sent}
      onChange={() => {
        setFault(undefined);
        setTyping((now) => ({ ...now, done: now.done + 1 }));
      }}
      onClickCapture={(event) => {
        // The second click of two would pass a warning that the first has only just brought up.
        if (event.detail > 1 && (event.target as Element).closest('[type="submit"]'))
          event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (isBusy) return;
        setBusy(true);
        void submit(event.currentTarget).finally(() => setBusy(false));
      }}
    >
      <Lookups value={lookups}>
        <IsSending value={isBusy}>{children}</IsSending>
      </Lookups>
      {fault && <Notice tone="bad">Nothing was sent. {fault}</Notice>}
    </form>
  );
}

/** Opens the collapsed parts around a field, and says where it is and what is wrong. */
function reveal(field: HTMLInputElement): string {
  const place = [field.labels?.[0]?.textContent];
  for (let part = field.parentElement; part; part = part.parentElement) {
    if (part instanceof HTMLDetailsElement) part.open = true;
    if (part instanceof HTMLFieldSetElement) place.unshift(part.ariaLabel ?? undefined);
  }
  field.focus();
  field.checkValidity();
  const where = place.filter(Boolean).join(", ");
  return `${where[0].toUpperCase()}${where.slice(1)}: ${faultOf(field)}`;
}

function faultOf({ validity, validationMessage }: HTMLInputElement): string {
  return validity.valueMissing && !validity.customError ? "Fill this in." : validationMessage;
}

export interface Labelled<Value> {
  label: string;
  hint?: ReactNode;
  value: Value;
  onChange(value: Value): void;
}

interface Control {
  id: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
  ref(control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | null): void;
}

/** A `mistake` keeps the form from being sent. It is shown once the field has been left. */
export function Field({
  label,
  hint,
  mistake = "",
  children,
}: {
  label: string;
  hint?: ReactNode;
  mistake?: string;
  children(control: Control): ReactNode;
}): ReactNode {
  const id = useId();
  const [isLeft, setLeft] = useState(false);
  const shown = isLeft && mistake;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears of its control's events
    <div className="field" onBlur={() => setLeft(true)} onInvalid={() => setLeft(true)}>
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        "aria-describedby": shown || hint ? `${id}-hint` : undefined,
        "aria-invalid": shown ? true : undefined,
        ref: (control) => control?.setCustomValidity(mistake),
      })}
      {(shown || hint) && (
        <small id={`${id}-hint`} className={shown ? "mistake" : undefined}>
          {shown || hint}
        </small>
      )}
    </div>
  );
}

export function TextField({
  label,
  hint,
  mistake,
  suggestions,
  onChange,
  ...rest
}: Labelled<string> & { mistake?: string; suggestions?: string[] } & Omit<
    ComponentProps<"input">,
    "value" | "onChange"
  >): ReactNode {
  return (
    <Field label={label} hint={hint} mistake={mistake}>
      {(control) => (
        <>
          <input
            {...control}
            autoComplete="off"
            list={suggestions && `${control.id}-list`}
            {...rest}
            onChange={({ target }) => onChange(target.value)}
          />
          {suggestions && (
            <datalist id={`${control.id}-list`}>
              {suggestions.map((text) => (
                <option key={text} value={text} />
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

export function LinesField({
  label,
  hint,
  mistake,
  value,
  onChange,
}: Labelled<string> & { mistake?: string }): ReactNode {
  return (
    <Field label={label} hint={hint} mistake={mistake}>
      {(control) => (
        <textarea
          {...control}
          rows={4}
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

export function SelectField<Value extends string>({
  label,
  hint,
  value,
  onChange,
  options,
  required,
}: Labelled<Value> & { options: [value: Value, name: string][]; required?: boolean }): ReactNode {
  return (
    <Field label={label} hint={hint} mistake={required && !value ? "Choose one." : undefined}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={({ target }) => onChange(target.value as Value)}
        >
          {options.map(([option, name]) => (
            <option key={option} value={option}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, hint, value, onChange }: Labelled<boolean>): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
