// Adds an item. Its attributes are then given in its own dialog.

import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { Dialog } from "../ui/dialog";
import { Form, TextField } from "../ui/form";
import { Picker } from "../ui/pickers";
import { Problems } from "../ui/states";

const adding = graphql(`
  mutation AddItem($item: ItemInput!) { result: upsertItems(items: [$item], only: NEW) { userErrors { message } } }
`);

export function NewItemDialog({
  onAdded,
  onClose,
}: {
  onAdded(id: string): void;
  onClose(): void;
}): ReactNode {
  const [id, setId] = useState("");
  const [title, setTitle] = useState("");
  const [parentId, setParentId] = useState("");
  const add = useChange(adding);
  const item = { id: id.trim(), title: title.trim() || null, parentId: parentId || null };
  return (
    <Dialog title="Add an item" onClose={onClose}>
      <Form onSubmit={async () => (await add.run({ item })) && onAdded(item.id)}>
        <TextField
          label="ID"
          required
          readOnly={add.isRunning}
          hint="The one that your storefront and your orders use."
          value={id}
          onChange={setId}
        />
        <TextField
          label="Title"
          required={!parentId}
          readOnly={add.isRunning}
          value={title}
          onChange={setTitle}
        />
        <Picker label="A variant of (optional)" sort="item" value={parentId} onPick={setParentId} />
        <Problems of={add} />
        <div className="row end">
          <button type="submit" className="primary" aria-busy={add.isRunning}>
            Add
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
