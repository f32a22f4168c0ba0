// The items that a set holds or lacks whatever its rule says.

import type { ReactNode } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { figure } from "../ui/format";
import { Card } from "../ui/page";
import { Chips, Picker } from "../ui/pickers";
import { Problems } from "../ui/states";

const forcing = graphql(`
  mutation ForceItems($id: ID!, $include: [ID!], $exclude: [ID!], $reset: [ID!]) {
    result: updateConstraintSetItems(id: $id, include: $include, exclude: $exclude, reset: $reset) {
      userErrors { message }
    }
  }
`);

export function ForcedItems({
  set,
  mayWrite,
}: {
  set: SavedSetFragment;
  mayWrite: boolean;
}): ReactNode {
  const force = useChange(forcing);
  const lists = [
    { list: "include", side: "in", ids: set.included, count: set.includedCount },
    { list: "exclude", side: "out", ids: set.excluded, count: set.excludedCount },
  ];
  return (
    <Card
      title="Exceptions"
      lead="Single items, whatever the rule says. A change here is saved at once."
    >
      {lists.map(({ list, side, ids, count }) => (
        <div key={list} className="stack tight">
          {mayWrite ? (
            <Picker
              label={`Force an item ${side}`}
              sort="item"
              onPick={({ id }) => force.run({ id: set.id, [list]: [id] })}
            />
          ) : (
            <h3>
              Forced {side}: {figure(count)}
            </h3>
          )}
          <Chips
            choices={ids.map((id) => ({ id }))}
            onRemove={mayWrite ? (id) => force.run({ id: set.id, reset: [id] }) : undefined}
          />
          {count > ids.length && (
            <small>
              And {figure(count - ids.length)} more, which <code>espalier config export</code>{" "}
              lists.
            </small>
          )}
        </div>
      ))}
      <Problems of={force} />
    </Card>
  );
}
