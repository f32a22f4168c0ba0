// Labelled controls.

import { type ComponentProps, type ReactNode, useId, useState } from "react";
import type { Problem } from "../api/use-change";
import { Dialog } from "./page";
import { Problems } from "./states";

export function Form({
  onSubmit,
  className = "stack",
  children,
}: {
  onSubmit(): unknown;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}

interface Labelled<Value> {
  label: string;
  hint?: ReactNode;
  value: Value;
  onChange(value: Value): void;
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: ReactNode;
  children(link: { id: string; "aria-describedby"?: string }): ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function TextField({
  label,
  hint,
  onChange,
  ...rest
}: Labelled<string> & Omit<ComponentProps<"input">, "value" | "onChange">): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(link) => (
        <input
          {...link}
          autoComplete="off"
          {...rest}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

/** An empty field is NaN, which `required` keeps from being sent. */
export function NumberField({
  value,
  onChange,
  ...rest
}: Labelled<number> & Pick<ComponentProps<"input">, "min" | "max" | "step">): ReactNode {
  return (
    <TextField
      {...rest}
      type="number"
      required
      value={Number.isNaN(value) ? "" : String(value)}
      onChange={(text) => onChange(Number.parseFloat(text))}
    />
  );
}

export function SelectField<Value extends string>({
  label,
  hint,
  value,
  onChange,
  options,
}: Labelled<Value> & { options: [value: Value, name: string][] }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(link) => (
        <select {...link} value={value} onChange={({ target }) => onChange(target.value as Value)}>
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

interface Confirmation {
  /** The verb on both buttons. */
  action: string;
  subject: string;
  /** In place of the verb on the first button. */
  label?: string;
  tone?: "danger" | "primary" | "plain";
  consequence: string;
  change: { isRunning: boolean; problems: Problem[]; dismiss(): void };
  /** Gives something if it was done. */
  onConfirm(): Promise<unknown>;
}

export function ConfirmButton({
  action,
  subject,
  label,
  tone = "danger",
  consequence,
  change,
  onConfirm,
}: Confirmation): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => {
    setOpen(false);
    change.dismiss();
  };
  return (
    <>
      <button
        type="button"
        className={tone}
        aria-label={label ? `${label}: ${subject}` : `${action} ${subject}`}
        onClick={() => setOpen(true)}
      >
        {label ?? action}
      </button>
      {isOpen && (
        <Dialog title={`${action} ${subject}?`} onClose={close}>
          <p>{consequence}</p>
          <Problems of={change} />
          <div className="row end">
            <button type="button" onClick={close}>
              Cancel
            </button>
            <button
              type="button"
              className={tone === "danger" ? tone : "primary"}
              disabled={change.isRunning}
              onClick={async () => (await onConfirm()) && close()}
            >
              {action}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
