// A button for something that cannot be undone. It asks first.

import { type ReactNode, useState } from "react";
import type { Problem } from "../api/use-change";
import { Dialog } from "./dialog";
import { Problems } from "./states";

interface Confirmation {
  /** The verb on both buttons. */
  action: string;
  subject: string;
  /** In place of the verb on the first button. */
  label?: string;
  tone?: "danger" | "primary" | "plain";
  consequence: string;
  change?: { isRunning: boolean; problems: Problem[]; dismiss(): void };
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
    change?.dismiss();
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
          {change && <Problems of={change} />}
          <div className="row end">
            <button type="button" disabled={change?.isRunning} onClick={close}>
              Cancel
            </button>
            <button
              type="button"
              className={tone === "danger" ? tone : "primary"}
              aria-busy={change?.isRunning}
              // A double click on the first button must not land on this one.
              onClick={async ({ detail }) => detail < 2 && (await onConfirm()) && close()}
            >
              {action}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
