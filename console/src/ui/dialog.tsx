// A modal dialog. It asks before it closes over something that was typed and not sent.

import { X } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { hasUnsentTyping } from "./form";
import { Notice } from "./states";

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  const [isAsking, setAsking] = useState(false);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, [dialog]);
  const leave = (): void =>
    dialog.current && hasUnsentTyping(dialog.current) ? setAsking(true) : onClose();
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => {
        // React also tells it of a dialog inside it.
        if (event.target !== dialog.current) return;
        event.preventDefault();
        leave();
      }}
      onClose={({ target }) => target === dialog.current && onClose()}
    >
      <div className="stack">
        <div className="heading unwrapped">
          <h2 id={id}>{title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={leave}>
            <X />
          </button>
        </div>
        {isAsking && (
          <Notice tone="warn">
            <div className="row">
              What you typed is not saved.
              <button
                type="button"
                ref={(button) => button?.scrollIntoView({ block: "nearest" })}
                onClick={() => setAsking(false)}
              >
                Keep editing
              </button>
              <button type="button" className="danger" onClick={onClose}>
                Discard it
              </button>
            </div>
          </Notice>
        )}
        {children}
      </div>
    </dialog>
  );
}
