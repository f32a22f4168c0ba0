// Shows an item's attributes, and changes one at a time so that a live feed's others stay.

import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { Form, SelectField, TextField } from "../ui/form";
import { valueText } from "../ui/format";
import { isWebAddress } from "../ui/item";
import { parsedJson } from "../ui/json";
import { Table } from "../ui/page";
import { NeedsScope, Notice, Problems } from "../ui/states";

const saving = graphql(`
  mutation SaveAttributes($id: ID!, $attributes: JSON!) {
    result: upsertItems(items: [{ id: $id, attributes: $attributes }]) { userErrors { message } }
  }
`);

type ValueType = "string" | "number" | "boolean" | "object";

interface Edit {
  name: string;
  type: ValueType;
  text: string;
  isNew?: boolean;
}

const typeNames: [ValueType, string][] = [
  ["string", "Text"],
  ["number", "Number"],
  ["boolean", "True or false"],
  ["object", "List or keys, as JSON"],
];

function editOf(name: string, value: unknown): Edit {
  return {
    name,
    type: typeof value as ValueType,
    text: typeof value === "string" ? value : JSON.stringify(value),
  };
}

/** Undefined if the text is not of its type. */
function valueIn({ type, text }: Edit, before: unknown): unknown {
  if (type === "string") return text;
  const value = type === "number" ? Number(text) : parsedJson(text);
  if (typeof value !== type || value === null) return undefined;
  // The server merges by key, so a key that was taken out must be named.
  const hasKeys = (one: unknown): one is object => typeof one === "object" && !Array.isArray(one);
  return hasKeys(value) && hasKeys(before)
    ? { ...Object.fromEntries(Object.keys(before).map((key) => [key, null])), ...value }
    : value;
}

export function AttributeEditor({
  id,
  attributes,
}: {
  id: string;
  attributes: Record<string, unknown>;
}): ReactNode {
  const [edit, setEdit] = useState<Edit>();
  const save = useChange(saving);
  const mayWrite = useMay("WRITE_CATALOG");
  const value = edit && valueIn(edit, attributes[edit.name]);
  const write = async (name: string, next: unknown): Promise<unknown> =>
    (await save.run({ id, attributes: { [name]: next } })) && setEdit(undefined);
  return (
    <>
      <Table label="Attributes" columns={["Attribute", "Value", ""]}>
        {Object.entries(attributes)
          .sort()
          .map(([name, held]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>
                <span className="clamped">
                  {isWebAddress(held) ? (
                    <a href={held} target="_blank" rel="noreferrer">
                      {held}
                    </a>
                  ) : (
                    valueText(held).replace(/^data:image\/.*/s, "An embedded picture")
                  )}
                </span>
              </td>
              <td className="number">
                {mayWrite && (
                  <button
                    type="button"
                    className="link"
                    aria-label={`Edit ${name}`}
                    onClick={() => setEdit(editOf(name, held))}
                  >
                    Edit
                  </button>
                )}
              </td>
            </tr>
          ))}
      </Table>
      <NeedsScope scope="WRITE_CATALOG" to="edit items" />
      {edit ? (
        <Form onSubmit={() => write(edit.name, value)}>
          <div className="fields">
            <TextField
              key={edit.isNew ? "" : edit.name}
              label="Name"
              required
              autoFocus
              readOnly={!edit.isNew}
              value={edit.name}
              onChange={(name) => setEdit({ ...edit, name })}
            />
            <SelectField
              label="Type"
              value={edit.type}
              options={typeNames}
              onChange={(type) =>
                setEdit({ ...edit, type, text: type === "boolean" ? "true" : edit.text })
              }
            />
            {edit.type === "boolean" ? (
              <SelectField
                label="Value"
                value={edit.text}
                options={[
                  ["true", "true"],
                  ["false", "false"],
                ]}
                onChange={(text) => setEdit({ ...edit, text })}
              />
            ) : (
              <TextField
                label="Value"
                required
                type={edit.type === "number" ? "number" : "text"}
                step="any"
                value={edit.text}
                onChange={(text) => setEdit({ ...edit, text })}
              />
            )}
          </div>
          {value === undefined && (
            <Notice tone="plain">
              Write it like {'["red", "blue"]'} or {'{"de": 3}'}.
            </Notice>
          )}
          <Problems of={save} />
          <div className="row">
            <button
              type="submit"
              className="primary"
              disabled={value === undefined || save.isRunning}
            >
              Save
            </button>
            <button type="button" onClick={() => setEdit(undefined)}>
              Cancel
            </button>
            {!edit.isNew && (
              <button type="button" className="danger" onClick={() => write(edit.name, null)}>
                Remove
              </button>
            )}
          </div>
        </Form>
      ) : (
        mayWrite && (
          <div>
            <button
              type="button"
              onClick={() => setEdit({ name: "", type: "string", text: "", isNew: true })}
            >
              Add an attribute
            </button>
          </div>
        )
      )}
    </>
  );
}
