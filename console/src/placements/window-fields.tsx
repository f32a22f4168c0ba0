// When a pin, a quota or a boost holds.

import { type ReactNode, useState } from "react";
import type { QuotaInput } from "../generated/graphql";
import { Field } from "../ui/form";

type Window = Pick<QuotaInput, "from" | "until">;

export function WindowFields({
  window,
  onChange,
}: {
  window: Window;
  onChange(change: Window): void;
}): ReactNode {
  // The fields keep their own text, since a year that is half typed is no time yet.
  const [first] = useState(window);
  return (
    <details open={Boolean(first.from || first.until)}>
      <summary>Only for a time</summary>
      <div className="fields">
        {(["from", "until"] as const).map((end) => (
          <Field key={end} label={end === "from" ? "From" : "Until"}>
            {(control) => (
              <input
                {...control}
                type="datetime-local"
                min="1971-01-01T00:00"
                max="9999-12-31T23:59"
                defaultValue={localTime(first[end])}
                onChange={({ target: { value, validity } }) =>
                  onChange({
                    [end]: value && validity.valid ? new Date(value).toISOString() : null,
                  })
                }
              />
            )}
          </Field>
        ))}
      </div>
    </details>
  );
}

function localTime(time?: string | null): string {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
