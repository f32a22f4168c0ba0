// Finds items by their words and by a rule.

import { useQuery } from "@apollo/client/react";
import { Ban, Plus, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { choicesInAddress, useAddress, withChoices } from "../address";
import { ruleMistakeOf } from "../api/client";
import { graphql } from "../generated";
import { RuleEditor } from "../rules/rule-editor";
import { useMay } from "../session";
import { TextField } from "../ui/form";
import { some } from "../ui/format";
import { Card, Page, Table } from "../ui/page";
import { Pager, usePages } from "../ui/pager";
import { Empty, Loaded } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { ItemDialog } from "./item-dialog";
import { ItemRow } from "./item-row";
import { NewItemDialog } from "./new-item-dialog";

const catalogQuery = graphql(`
  query Catalog($search: String!, $id: ID!, $rule: String, $after: String) {
    exact: item(id: $id) { ...ItemRow }
    items(search: $search, prefix: true, where: { rule: $rule }, first: 20, after: $after) {
      totalCount
      pageInfo { ...Paging }
      nodes { ...ItemRow }
    }
  }
`);

type View = Record<"search" | "rule" | "item", string | undefined>;

function viewIn(choices: URLSearchParams): View {
  const [search, rule, item] = ["search", "rule", "item"].map(
    (name) => choices.get(name) ?? undefined,
  );
  return { search, rule, item };
}

export function CatalogPage(): ReactNode {
  const [view, setView] = useState(() => viewIn(choicesInAddress()));
  useAddress(withChoices("/catalog", view), (choices) => setView(viewIn(choices)));
  const show = (name: keyof View, text?: string): void =>
    setView((now) => ({ ...now, [name]: text || undefined }));
  const [isAdding, setAdding] = useState(false);
  const mayWrite = useMay("WRITE_CATALOG");
  const [search, rule] = [useSettled(view.search?.trim() ?? ""), useSettled(view.rule ?? "")];
  const pages = usePages(JSON.stringify([search, rule]));
  const catalog = useQuery(catalogQuery, {
    variables: { search, id: search, rule: rule.trim() ? rule : null, after: pages.after },
  });
  const mistake = ruleMistakeOf(catalog.error);
  return (
    <Page
      title="Catalog"
      lead="Every item, whether or not it may be recommended now."
      actions={
        <>
          <Link href="/catalog/blocks" className="button">
            <Ban /> Blocked items
          </Link>
          {mayWrite && (
            <button type="button" onClick={() => setAdding(true)}>
              <Plus /> Add an item
            </button>
          )}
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
            value={view.search ?? ""}
            onChange={(text) => show("search", text)}
            hint="Words of a title, or an ID. The start of either is enough."
          />
          <RuleEditor
            label="Filter"
            value={view.rule ?? ""}
            onChange={(text) => show("rule", text)}
            mistake={mistake}
          />
        </div>
        {!mistake && (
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
                  <Table label="Item list" columns={["Item", "#Price", "Stock", ""]}>
                    {items.map((item) => (
                      <ItemRow key={item.id} item={item} onOpen={() => show("item", item.id)} />
                    ))}
                  </Table>
                  <Pager pages={pages} pageInfo={pageInfo} />
                </>
              );
            }}
          </Loaded>
        )}
      </Card>
      {isAdding && (
        <NewItemDialog
          onAdded={(id) => {
            setAdding(false);
            show("item", id);
          }}
          onClose={() => setAdding(false)}
        />
      )}
      {view.item !== undefined && (
        <ItemDialog id={view.item} onOpen={(id) => show("item", id)} onClose={() => show("item")} />
      )}
    </Page>
  );
}
