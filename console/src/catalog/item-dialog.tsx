// One item: its attributes, its variants, and its block.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { Form, TextField } from "../ui/form";
import { moment } from "../ui/format";
import { attributesOf, ItemLine } from "../ui/item";
import { Dialog } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Empty, Loaded, NeedsScope, Notice, Problems } from "../ui/states";
import { AttributeEditor } from "./attribute-editor";
import { UnblockButton } from "./blocks-page";

const itemQuery = graphql(`
  query OneItem($id: ID!, $after: String) {
    item(id: $id) {
      ...ShownItem
      description
      parent { id }
      block { itemId reason createdAt }
      variants(first: 12, after: $after) { pageInfo { ...Paging } nodes { id } }
    }
  }
`);
const blocking = graphql(`
  mutation BlockItem($id: ID!, $reason: String!) {
    result: blockItems(ids: [$id], reason: $reason) { userErrors { message } }
  }
`);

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
  const linkTo = (other: string): ReactNode => (
    <button key={other} type="button" className="link" onClick={() => onOpen(other)}>
      {other}
    </button>
  );
  return (
    <Dialog title="Item" onClose={onClose}>
      <Loaded query={query} what="the item">
        {({ item }) =>
          item ? (
            <div key={item.id} className="stack">
              <ItemLine item={item} />
              {item.description && <p className="muted clamped">{item.description}</p>}
              {item.parent && <p>A variant of {linkTo(item.parent.id)}</p>}
              {item.variants.nodes.length > 0 && (
                <div className="row">
                  Variants: {item.variants.nodes.map((variant) => linkTo(variant.id))}
                </div>
              )}
              <Pager pages={pages} pageInfo={item.variants.pageInfo} />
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
            </div>
          ) : (
            <Empty>This item has been deleted. Close this, and search again.</Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function BlockForm({ id }: { id: string }): ReactNode {
  const [reason, setReason] = useState("");
  const block = useChange(blocking);
  if (!useMay("WRITE_CONSTRAINTS"))
    return <NeedsScope scope="WRITE_CONSTRAINTS" to="block items" />;
  return (
    <>
      <Form className="fields" onSubmit={() => block.run({ id, reason })}>
        <TextField
          label="Reason to keep it out of every list"
          required
          placeholder="Recalled by the maker"
          value={reason}
          onChange={setReason}
        />
        <button type="submit" className="danger" disabled={block.isRunning}>
          Block
        </button>
      </Form>
      <Problems of={block} />
    </>
  );
}
