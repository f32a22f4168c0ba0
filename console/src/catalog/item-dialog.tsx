// One item: its words, its attributes, its variants, and what keeps it out of lists.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { OneItemQuery } from "../generated/graphql";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { Dialog, useLeaving } from "../ui/dialog";
import { CancelButton, Form, LinesField, TextField } from "../ui/form";
import { moment, some } from "../ui/format";
import { attributesOf, ItemLine } from "../ui/item";
import { Pager, usePages } from "../ui/pager";
import { Loaded, Message, NeedsScope, Notice, Problems } from "../ui/states";
import { AttributeEditor } from "./attribute-editor";
import { UnblockButton } from "./blocks-page";
import { useItemChange } from "./use-item-change";

const itemQuery = graphql(`
  query OneItem($id: ID!, $after: String) {
    item(id: $id) {
      ...ShownItem
      description listed
      parent { id title }
      block { itemId reason createdAt }
      variants(first: 12, after: $after) { totalCount pageInfo { ...Paging } nodes { id } }
    }
    explainItem(id: $id) { reasons { kind message } }
  }
`);
const blocking = graphql(`
  mutation BlockItem($id: ID!, $reason: String!) {
    result: blockItems(ids: [$id], reason: $reason) { userErrors { message } }
  }
`);
const deletion = graphql(`
  mutation DeleteItem($id: ID!) { result: deleteItems(ids: [$id]) { userErrors { code message } } }
`);

type Item = NonNullable<OneItemQuery["item"]>;

export function ItemDialog({
  id,
  onOpen,
  onClose,
}: {
  id: string;
  onOpen(id: string): void;
  onClose(): void;
}): ReactNode {
  const pages = usePages(id);
  const query = useQuery(itemQuery, { variables: { id, after: pages.after } });
  const linkTo = (other: { id: string; title?: string | null }): ReactNode => (
    <ItemLink key={other.id} name={other.title || other.id} onOpen={() => onOpen(other.id)} />
  );
  return (
    <Dialog title="Item" onClose={onClose}>
      <Loaded query={query} what="the item">
        {({ item, explainItem: { reasons } }) =>
          item ? (
            <div key={item.id} className="stack">
              <Words item={item} />
              {item.parent && <p>A variant of {linkTo(item.parent)}</p>}
              {item.variants.nodes.length > 0 && (
                <div className="row">Variants: {item.variants.nodes.map(linkTo)}</div>
              )}
              <Pager pages={pages} pageInfo={item.variants.pageInfo} />
              {reasons
                .filter(({ kind }) => kind !== "BLOCKED" || !item.block)
                .map(({ message }) => (
                  <Notice key={message} tone="warn">
                    No list shows it. <Message of={message} />
                  </Notice>
                ))}
              <AttributeEditor id={item.id} attributes={attributesOf(item)} />
              {item.block ? (
                <Notice tone="warn">
                  <div className="heading">
                    <span>
                      Blocked since {moment(item.block.createdAt)}: {item.block.reason}
                    </span>
                    <UnblockButton id={item.block.itemId} />
                  </div>
                </Notice>
              ) : (
                <BlockForm id={item.id} />
              )}
              <Keeping item={item} onDeleted={onClose} />
            </div>
          ) : (
            <Notice tone="warn">
              This item has been deleted, so nothing of it can be changed.
            </Notice>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function ItemLink({ name, onOpen }: { name: string; onOpen(): void }): ReactNode {
  const leave = useLeaving();
  return (
    <button type="button" className="link" onClick={() => leave(onOpen)}>
      {name}
    </button>
  );
}

function Words({ item }: { item: Item }): ReactNode {
  // Only what was typed is sent, so that a colleague's change to the other stays.
  const [edit, setEdit] = useState<{ title?: string; description?: string }>();
  const [save, mayWrite] = [useItemChange(), useMay("WRITE_CATALOG")];
  async function submit(): Promise<unknown> {
    const changes = Object.entries(edit ?? {}).map(([name, text]) => [name, text.trim() || null]);
    const isSaved = await save.run({ items: [{ id: item.id, ...Object.fromEntries(changes) }] });
    // What was typed meanwhile stays in the form.
    if (isSaved) setEdit((now) => (now === edit ? undefined : now));
    return isSaved;
  }
  if (!edit)
    return (
      <>
        <div className="heading unwrapped">
          <ItemLine item={item} />
          {mayWrite && (
            <button type="button" onClick={() => setEdit({})}>
              Edit the title
            </button>
          )}
        </div>
        {item.description && <p className="muted clamped">{item.description}</p>}
      </>
    );
  return (
    <Form className="part stack" onSubmit={submit}>
      <TextField
        label="Title"
        autoFocus
        required={!item.parent}
        value={edit.title ?? item.title ?? ""}
        onChange={(title) => setEdit({ ...edit, title })}
      />
      <LinesField
        label="Description"
        value={edit.description ?? item.description ?? ""}
        onChange={(description) => setEdit({ ...edit, description })}
      />
      <Problems of={save} />
      <div className="row">
        <button type="submit" className="primary" aria-busy={save.isRunning}>
          Save
        </button>
        <CancelButton onClick={() => setEdit(undefined)} />
      </div>
    </Form>
  );
}

function Keeping({
  item: { id, listed, variants },
  onDeleted,
}: {
  item: Item;
  onDeleted(): void;
}): ReactNode {
  const [change, remove] = [useItemChange(), useChange(deletion, { removes: true })];
  if (!useMay("WRITE_CATALOG")) return <NeedsScope scope="WRITE_CATALOG" to="edit items" />;
  return (
    <>
      <Problems of={change} />
      <div className="row end">
        <button
          type="button"
          aria-busy={change.isRunning}
          // A double click would undo itself.
          onClick={({ detail }) => detail < 2 && change.run({ items: [{ id, listed: !listed }] })}
        >
          {listed ? "Unlist" : "List again"}
        </button>
        <ConfirmButton
          action="Delete"
          subject={id}
          consequence={`${variants.totalCount > 0 ? `Its ${some(variants.totalCount, "variant")} go with it. ` : ""}Its events stay, and a file that has it brings it back. To keep it and only hide it, unlist it.`}
          change={remove}
          onConfirm={async () => (await remove.run({ id })) && onDeleted()}
        />
      </div>
    </>
  );
}

function BlockForm({ id }: { id: string }): ReactNode {
  const [reason, setReason] = useState("");
  const block = useChange(blocking);
  if (!useMay("WRITE_CONSTRAINTS"))
    return <NeedsScope scope="WRITE_CONSTRAINTS" to="block items" />;
  return (
    <Form onSubmit={() => block.run({ id, reason })}>
      <div className="fields">
        <TextField
          label="Reason to keep it out of every list"
          required
          readOnly={block.isRunning}
          placeholder="Recalled by the maker"
          value={reason}
          onChange={setReason}
        />
        <button type="submit" className="danger" aria-busy={block.isRunning}>
          Block
        </button>
      </div>
      <Problems of={block} />
    </Form>
  );
}
