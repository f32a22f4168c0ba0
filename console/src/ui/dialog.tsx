// A modal dialog. It asks before it closes over something that was typed and not sent,
// and stays open while something is being sent.

import { X } from "lucide-react";
import {
  createContext,
  type ReactNode,
  useContext,
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
} from "react";
import { hasUnsentTyping, isSending } from "./form";
import { Notice } from "./states";

const Leaving = createContext((go: () => void) => go());

/** For a control that replaces what the dialog shows. It asks as closing does. */
export function useLeaving(): (go: () => void) => void {
  return useContext(Leaving);
}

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
  const [asking, setAsking] = useState<{ go(): void }>();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, [dialog]);
  function leave(go: () => void): void {
    if (!dialog.current || isSending(dialog.current)) return;
    if (hasUnsentTyping(dialog.current)) setAsking({ go });
    else go();
  }
  const onNavigate = useEffectEvent((event: NavigateEvent) => {
    const isBack = event.navigationType === "traverse";
    if (!isBack || !dialog.current || !hasUnsentTyping(dialog.current)) return;
    event.preventDefault();
    leave(onClose);
  });
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const isOnTop = [...document.querySelectorAll("dialog[open]")].at(-1) === dialog.current;
    if (event.key !== "Escape" || event.defaultPrevented || event.isComposing || !isOnTop) return;
    event.preventDefault();
    if (asking) setAsking(undefined);
    else leave(onClose);
  });
  useEffect(() => {
    // An older browser has no way to hold its Back button.
    window.navigation?.addEventListener("navigate", onNavigate);
    return () => window.navigation?.removeEventListener("navigate", onNavigate);
  }, []);
  useEffect(() => {
    // Not the cancel event, which a browser lets a page refuse only once in a row.
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => {
        // React also tells it of a dialog inside it.
        if (event.target !== dialog.current) return;
        event.preventDefault();
        leave(onClose);
      }}
      onClose={({ target }) => target === dialog.current && onClose()}
    >
      <div className="stack">
        <div className="heading unwrapped">
          <h2 id={id}>{title}</h2>
          <button type="button" className="quiet" aria-label="Close" onClick={() => leave(onClose)}>
            <X />
          </button>
        </div>
        {asking && (
          <Notice tone="warn">
            <div className="row">
              What you typed is not saved.
              <button
                type="button"
                ref={(button) => button?.scrollIntoView({ block: "nearest" })}
                onClick={() => setAsking(undefined)}
              >
                Keep editing
              </button>
              <button
                type="button"
                className="danger"
                onClick={() => {
                  setAsking(undefined);
                  asking.go();
                }}
              >
                Discard it
              </button>
            </div>
          </Notice>
        )}
        <Leaving value={leave}>{children}</Leaving>
      </div>
    </dialog>
  );
}
