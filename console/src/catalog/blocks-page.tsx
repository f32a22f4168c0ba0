// The items that no list may hold.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { ConfirmButton } from "../ui/confirm";
import { moment } from "../ui/format";
import { ItemLine } from "../ui/item";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Loaded, NeedsScope } from "../ui/states";

const blocksQuery = graphql(`
  query Blocks($after: String) {
    blocks(first: 20, after: $after) {
      pageInfo { ...Paging }
      nodes { itemId reason createdAt item { ...ShownItem } }
    }
  }
`);
const unblocking = graphql(`
  mutation UnblockItem($id: ID!) { result: unblockItems(ids: [$id]) { userErrors { code message } } }
`);

export function BlocksPage(): ReactNode {
  const pages = usePages();
  const blocks = useQuery(blocksQuery, { variables: { after: pages.after } });
  return (
    <Page title="Blocked items" lead={<Link href="/catalog">The whole catalog</Link>}>
      <Card title="Blocks" lead="No edit of a set and no import lifts a block.">
        <NeedsScope scope="WRITE_ENFORCED" to="unblock items" />
        <Loaded query={blocks} what="the blocks">
          {({ blocks }) => (
            <PagedTable
              label="Block list"
              columns={["Item", "Reason", "Since", ""]}
              pages={pages}
              connection={blocks}
              empty="Nothing is blocked. To block an item, open it in the catalog."
            >
              {({ itemId, item, reason, createdAt }) => (
                <tr key={itemId}>
                  <td>{item ? <ItemLine item={item} /> : `${itemId} (no such item now)`}</td>
                  <td>{reason}</td>
                  <td>{moment(createdAt)}</td>
                  <td className="number">
                    <UnblockButton id={itemId} />
                  </td>
                </tr>
              )}
            </PagedTable>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

export function UnblockButton({ id }: { id: string }): ReactNode {
  const unblock = useChange(unblocking, { removes: true });
  return (
    useMay("WRITE_ENFORCED") && (
      <ConfirmButton
        action="Unblock"
        subject={id}
        consequence="The very next request may recommend it."
        change={unblock}
        onConfirm={() => unblock.run({ id })}
      />
    )
  );
}
