// Finds items by their words and by a rule.

import { useQuery } from "@apollo/client/react";
import { Ban, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { detailsOf } from "../api/client";
import { graphql } from "../generated";
import type { ShownItemFragment } from "../generated/graphql";
import { RuleEditor } from "../rules/rule-editor";
import { TextField } from "../ui/form";
import { some, valueText } from "../ui/format";
import { attributesOf, ItemLine } from "../ui/item";
import { Card, Page, Table } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Badge, Empty, Loaded } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { ItemDialog } from "./item-dialog";

const catalogQuery = graphql(`
  query Catalog($search: String!, $id: ID!, $rule: String, $after: String) {
    exact: item(id: $id) { ...ShownItem block { reason } }
    items(search: $search, where: { rule: $rule }, first: 20, after: $after) {
      totalCount
      pageInfo { ...Paging }
      nodes { ...ShownItem block { reason } }
    }
  }
`);

export function CatalogPage(): ReactNode {
  const [words, setWords] = useState("");
  const [typedRule, setRule] = useState("");
  const [openId, setOpenId] = useState<string>();
  const [search, rule] = [useSettled(words.trim()), useSettled(typedRule)];
  const pages = usePages(JSON.stringify([search, rule]));
  const catalog = useQuery(catalogQuery, {
    variables: { search, id: search, rule: rule.trim() ? rule : null, after: pages.after },
  });
  return (
    <Page
      title="Catalog"
      lead="Every item, whether or not it may be recommended now."
      actions={
        <>
          <Link href="/catalog/blocks" className="button">
            <Ban /> Blocked items
          </Link>
          <Link href="/catalog/upload" className="button primary">
            <Upload /> Upload a file
          </Link>
        </>
      }
    >
      <Card title="Items">
        <div className="columns">
          <TextField
            label="Search"
            type="search"
            value={words}
            onChange={setWords}
            hint="Whole words of a title, or an ID."
          />
          <RuleEditor label="Filter" value={typedRule} onChange={setRule} error={catalog.error} />
        </div>
        {!detailsOf(catalog.error)?.line && (
          <Loaded query={catalog} what="the items">
            {({ exact, items: { nodes, totalCount, pageInfo } }) => {
              const items =
                exact && !pages.after
                  ? [exact, ...nodes.filter(({ id }) => id !== exact.id)]
                  : nodes;
              if (items.length === 0)
                return (
                  <Empty>
                    {search || rule
                      ? "No item matches. Try other words, or a wider filter."
                      : "The catalog is empty. Upload a file of items."}
                  </Empty>
                );
              return (
                <>
                  <output className="muted">
                    {some(Math.max(totalCount, items.length), "item")}
                  </output>
                  <Table label="Item list" columns={["Item", "Attributes", ""]}>
                    {items.map((item) => (
                      <tr key={item.id}>
                        <td>
                          <ItemLine item={item} />
                        </td>
                        <td>
                          {item.block && <Badge tone="bad">Blocked</Badge>}{" "}
                          <small className="clamped">{summaryOf(item)}</small>
                        </td>
                        <td className="number">
                          <button
                            type="button"
                            aria-label={`Open ${item.id}`}
                            onClick={() => setOpenId(item.id)}
                          >
                            Open
                          </button>
                        </td>
                      </tr>
                    ))}
                  </Table>
                  <Pager pages={pages} pageInfo={pageInfo} />
                </>
              );
            }}
          </Loaded>
        )}
      </Card>
      {openId !== undefined && (
        <ItemDialog id={openId} onOpen={setOpenId} onClose={() => setOpenId(undefined)} />
      )}
    </Page>
  );
}

/** The shortest values, which tend to be price, stock and brand. */
function summaryOf(item: ShownItemFragment): string {
  return Object.entries(attributesOf(item))
    .map(([name, value]) => `${name}: ${valueText(value)}`)
    .filter(({ length }) => length <= 60)
    .sort((a, b) => a.length - b.length)
    .slice(0, 4)
    .sort()
    .join(" · ");
}
