// Adds, changes or removes one attribute, so that a live feed's others stay as they are.

import type { ApolloClient } from "@apollo/client";
import { useApolloClient } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { messageOf } from "../api/client";
import { graphql } from "../generated";
import { CancelButton, Form, LinesField, SelectField, TextField } from "../ui/form";
import { some, valueText } from "../ui/format";
import { Notice, Problems } from "../ui/states";
import { useLatest } from "../ui/use-latest";
import { type Attribute, attributesQuery, useAttributes } from "./use-attributes";
import { useItemChange } from "./use-item-change";
import {
  guessType,
  readValue,
  textOf,
  typeNames,
  typeOfValue,
  typesOfAttribute,
  type ValueType,
} from "./values";

const overridesQuery = graphql(`
  query Overrides($id: ID!, $name: String!, $after: String) {
    item(id: $id) { variants(first: 200, after: $after) { pageInfo { ...Paging } nodes { id attribute(name: $name) } } }
  }
`);

/** The variants that have a value of their own, which counts in place of their product's. */
async function findOverrides(client: ApolloClient, id: string, name: string): Promise<string[]> {
  const ids: string[] = [];
  for (let after: string | null | undefined; ; ) {
    const { data } = await client.query({ query: overridesQuery, variables: { id, name, after } });
    const { nodes = [], pageInfo } = data?.item?.variants ?? {};
    ids.push(...nodes.flatMap((variant) => (variant.attribute === null ? [] : variant.id)));
    if (!pageInfo?.hasNextPage) return ids;
    after = pageInfo.endCursor;
  }
}

function attributeNamed(name: string, known: Attribute[]): Attribute | undefined {
  const wanted = name.trim();
  return (
    known.find((one) => one.name === wanted) ??
    known.find((one) => one.name.toLowerCase() === wanted.toLowerCase())
  );
}

interface AttributeFormProps {
  id: string;
  attributes: Record<string, unknown>;
  /** Missing for a new one. */
  name?: string;
  onDone(): void;
}

export function AttributeForm({
  id,
  attributes,
  name: givenName,
  onDone,
}: AttributeFormProps): ReactNode {
  const [client, save, known] = [useApolloClient(), useItemChange(), useAttributes()];
  const [edit, setEdit] = useState<{ name: string; text: string; type?: ValueType }>({
    name: givenName ?? "",
    text: textOf(givenName === undefined ? "" : attributes[givenName]),
  });
  const [overrides, setOverrides] = useState<{
    name: string;
    ids: string[];
    choice: "" | "all" | "product";
  }>();
  const [failure, setFailure] = useState<string>();
  const latest = useLatest(edit);

  function typesFor(all: Attribute[]): { name: string; type: ValueType; offered: ValueType[] } {
    const attribute = attributeNamed(edit.name, all);
    const held = attribute ? typesOfAttribute(attribute) : [];
    const own =
      givenName === undefined || !(givenName in attributes)
        ? []
        : [typeOfValue(attributes[givenName])];
    // A number that was once stored as text becomes a number again.
    const isStray = own[0] === "text" && held[0] === "number" && guessType(edit.text) === "number";
    const offered = [...new Set(isStray ? held : [...own, ...held])];
    const choices = offered.length > 0 ? offered : (Object.keys(typeNames) as ValueType[]);
    const type =
      edit.type && choices.includes(edit.type) ? edit.type : (offered[0] ?? guessType(edit.text));
    return { name: attribute?.name ?? edit.name.trim(), type, offered: choices };
  }

  async function submit(): Promise<unknown> {
    setFailure(undefined);
    try {
      // Asked again, since the list of attributes may not have come yet, or may lack this one.
      const { data } = await client.query({
        query: attributesQuery,
        variables: { search: edit.name.trim() },
      });
      const { name, type } = typesFor(data?.attributes.nodes ?? []);
      const { value, mistake } = readValue(type, edit.text, attributes[name]);
      if (mistake)
        return setFailure(`Other items hold ${name} as “${typeNames[type]}”. ${mistake}`);
      const ids = await findOverrides(client, id, name);
      const choice = overrides?.name === name ? overrides.choice : "";
      if (ids.length > 0 && !choice) return setOverrides({ name, ids, choice });
      const items = [id, ...(choice === "all" ? ids : [])].map((one) => ({
        id: one,
        attributes: { [name]: value },
      }));
      const isSaved = await save.run({ items });
      // What was typed meanwhile stays in the form.
      if (isSaved && latest.current === edit) onDone();
      return isSaved;
    } catch (error) {
      return setFailure(messageOf(error));
    }
  }

  const { name, type, offered } = typesFor(known);
  // A guess must not change the field under someone's hands.
  const isGuess = !edit.type && offered.length === Object.keys(typeNames).length;
  const taken =
    givenName === undefined && !save.isRunning
      ? Object.keys(attributes).find((one) => one.toLowerCase() === name.toLowerCase())
      : undefined;
  const value = {
    label: "Value",
    value: edit.text,
    mistake: readValue(type, edit.text).mistake,
    onChange: (text: string) => setEdit({ ...edit, text }),
  };
  return (
    <Form className="part stack" onSubmit={submit}>
      <div className="fields">
        <TextField
          label="Name"
          required
          autoFocus={givenName === undefined}
          readOnly={givenName !== undefined}
          mistake={
            taken &&
            `This item has ${taken} already: ${valueText(attributes[taken])}. Change it with Edit, in the table above.`
          }
          suggestions={known.map((one) => one.name).filter((one) => !(one in attributes))}
          value={edit.name}
          onChange={(next) => setEdit({ ...edit, name: next })}
        />
        {type === "boolean" && !isGuess ? (
          <SelectField
            label="Value"
            required
            value={value.mistake ? "" : String(readValue(type, edit.text).value)}
            options={[
              ["", "Choose"],
              ["true", "Yes"],
              ["false", "No"],
            ]}
            onChange={value.onChange}
          />
        ) : type === "texts" || type === "numbers" ? (
          <LinesField {...value} hint="One on each line." />
        ) : (
          <TextField {...value} autoFocus={givenName !== undefined} />
        )}
        <SelectField
          label="Type"
          value={type}
          options={offered.map((one) => [one, typeNames[one]])}
          onChange={(next) => setEdit({ ...edit, type: next })}
        />
      </div>
      {overrides?.name === name && (
        <Notice tone="warn">
          <div className="stack tight">
            Not saved yet. {some(overrides.ids.length, "variant")} of this product{" "}
            {overrides.ids.length === 1 ? "has its" : "have their"} own {name}, which counts in
            place of the product's.
            <SelectField
              label="Change it for"
              required
              value={overrides.choice}
              options={[
                ["", "Choose"],
                ["all", "The product and those variants"],
                ["product", "The product only"],
              ]}
              onChange={(choice) => setOverrides({ ...overrides, choice })}
            />
          </div>
        </Notice>
      )}
      {failure && <Notice tone="bad">{failure}</Notice>}
      <Problems of={save} />
      <div className="row">
        <button type="submit" className="primary" aria-busy={save.isRunning}>
          Save
        </button>
        <CancelButton onClick={onDone} />
        {givenName !== undefined && (
          <button
            type="button"
            className="danger"
            onClick={async () =>
              (await save.run({ items: [{ id, attributes: { [name]: null } }] })) && onDone()
            }
          >
            Remove
          </button>
        )}
      </div>
    </Form>
  );
}
