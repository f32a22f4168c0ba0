// Edits that are not saved yet. They outlive their page and a reload, for as long as the tab is open.

import { isEqual } from "es-toolkit/predicate";
import { useEffect, useState } from "react";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { useLatest } from "../ui/use-latest";

interface Stored<Value> {
  title: string;
  /** The saved value that the edits started from. */
  base: Value;
  value: Value;
  /** What the last save sent. It may be stored even if no answer came. */
  sent?: Value;
}

/** By the path of the page that edits each. */
export const useDrafts = create<Record<string, Stored<unknown>>>()(
  persist(() => ({}), {
    name: "espalier-drafts",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

function store(path: string, draft?: Stored<unknown>): void {
  const { [path]: _, ...others } = useDrafts.getState();
  useDrafts.setState(draft ? { ...others, [path]: draft } : others, true);
}

export function dropDraft(path: string): void {
  store(path);
}

export interface Saved<Value> {
  version: number;
  value: Value;
}

interface Subject<Value> {
  path: string;
  title: string;
  /** Missing for a new one, or one that has been deleted. */
  saved?: Saved<Value>;
  blank: Value;
  /** The same for two values that mean the same. */
  tidy(value: Value): unknown;
}

export interface Draft<Value> {
  value: Value;
  /** The latest that is known to be saved. */
  current: Saved<Value>;
  isChanged: boolean;
  /** What the edits started from, if someone else has saved something else since. */
  outdatedBase?: Value;
  /** Changes when the value is replaced whole, so that fields which keep their own text start again. */
  generation: number;
  edit(change: Partial<Value>): void;
  /** With no value, it goes back to what is saved. */
  replace(value?: Value): void;
  /** `write` gives what is now saved, if it was. What is typed meanwhile stays a draft, under `nextPath` for a new one. */
  save(write: () => Promise<Saved<Value> | undefined>, nextPath?: string): Promise<boolean>;
}

export function useDraft<Value>({ path, title, saved, blank, tidy }: Subject<Value>): Draft<Value> {
  const stored = useDrafts((all) => all[path]) as Stored<Value> | undefined;
  const read = (): Stored<Value> | undefined =>
    useDrafts.getState()[path] as Stored<Value> | undefined;
  const isSame = (a: Value, b?: Value): boolean => b !== undefined && isEqual(tidy(a), tidy(b));
  // The page's own query may be behind a save's answer.
  const [written, setWritten] = useState<Saved<Value>>();
  const isBehind = saved && written && written.version > saved.version;
  const current = isBehind ? written : (saved ?? { version: 0, value: blank });

  // What the form was last given. An edit that means nothing yet, such as a space, lives only here.
  const [shown, setShown] = useState({ value: stored?.value ?? current.value, generation: 0 });
  if (!stored && !isSame(shown.value, current.value))
    setShown({ value: current.value, generation: shown.generation + 1 });
  const latest = useLatest({ value: shown.value, current });
  const { value } = shown;
  const isChanged = !isSame(value, current.value);
  const isOutdated =
    saved &&
    isChanged &&
    !isSame(current.value, stored?.base) &&
    !isSame(current.value, stored?.sent);

  const [isSaving, setSaving] = useState(false);
  const isSavedAlready = stored !== undefined && !isChanged && !isSaving;
  useEffect(() => {
    if (isSavedAlready) store(path);
  }, [isSavedAlready, path]);

  return {
    value,
    current,
    isChanged,
    outdatedBase: isOutdated ? stored?.base : undefined,
    generation: shown.generation,
    edit(change): void {
      const next = { ...latest.current.value, ...change };
      latest.current.value = next;
      store(path, { base: latest.current.current.value, ...read(), title, value: next });
      setShown(({ generation }) => ({ value: next, generation }));
    },
    replace(next = current.value): void {
      store(path, { title, base: current.value, value: next });
      setShown(({ generation }) => ({ value: next, generation: generation + 1 }));
    },
    async save(write, nextPath = path): Promise<boolean> {
      store(path, { title, base: current.value, value, ...read(), sent: value });
      setSaving(true);
      const result = await write();
      setSaving(false);
      if (!result) return false;
      const left = read();
      setWritten(result);
      store(path);
      if (left && !isSame(left.value, value))
        store(nextPath, { title, base: result.value, value: left.value });
      return true;
    },
  };
}
