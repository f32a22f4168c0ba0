import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { graphql } from "../generated";
import { SelectField } from "../ui/form";
import { kindNames, moment } from "../ui/format";

const namesQuery = graphql(`
  query ModelNames { models(first: 50) { nodes { id kind createdAt } } }
`);

/** An empty value stands for the active model. */
export function ModelSelect({
  label = "Model",
  value,
  onChange,
}: {
  label?: string;
  value: string;
  onChange(id: string): void;
}): ReactNode {
  const models = useQuery(namesQuery).data?.models.nodes ?? [];
  const names = new Map([
    ["", "The active model"],
    ...models.map(
      ({ id, kind, createdAt }) => [id, `${kindNames[kind]}, ${moment(createdAt)}`] as const,
    ),
  ]);
  if (!names.has(value)) names.set(value, value);
  return <SelectField label={label} value={value} onChange={onChange} options={[...names]} />;
}
