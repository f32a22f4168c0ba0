// The list of constraint sets.

import { useQuery } from "@apollo/client/react";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { graphql } from "../generated";
import { TextField } from "../ui/form";
import { figure, some } from "../ui/format";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Badge, Loaded } from "../ui/states";
import { useSettled } from "../ui/use-settled";

const setsQuery = graphql(`
  query Sets($search: String!, $after: String) {
    constraintSets(search: $search, first: 20, after: $after) {
      totalCount
      pageInfo { ...Paging }
      nodes { id description rule enforced size }
    }
  }
`);

export function SetsPage(): ReactNode {
  const [typed, setTyped] = useState("");
  const search = useSettled(typed.trim());
  const pages = usePages(search);
  const sets = useQuery(setsQuery, { variables: { search, after: pages.after } });
  const total = (sets.data ?? sets.previousData)?.constraintSets.totalCount;
  return (
    <Page
      title="Constraint sets"
      lead="Named parts of the catalog. The next request obeys every change."
      actions={
        <Link href="/new-set" className="button primary">
          <Plus /> New set
        </Link>
      }
    >
      <Card
        title={total === undefined ? "Sets" : some(total, "set")}
        actions={<TextField label="Search by ID" type="search" value={typed} onChange={setTyped} />}
      >
        <Loaded query={sets} what="the sets">
          {({ constraintSets }) => (
            <PagedTable
              label="Sets"
              columns={["Set", "Rule", "#Items"]}
              pages={pages}
              connection={constraintSets}
              empty={
                search
                  ? "No set matches. Try fewer letters."
                  : "There are no sets yet. Choose New set, and start with what is in stock."
              }
            >
              {({ id, description, rule, enforced, size }) => (
                <tr key={id}>
                  <td>
                    <Link href={pathOf("sets", id)} className="title">
                      {id}
                    </Link>{" "}
                    {enforced && <Badge tone="warn">Enforced</Badge>}
                    <small className="clamped">{description}</small>
                  </td>
                  <td>
                    {rule ? (
                      <code className="clamped">{rule}</code>
                    ) : (
                      <small>Listed items only</small>
                    )}
                  </td>
                  <td className="number">
                    {size === 0 ? <Badge tone="bad">Empty</Badge> : figure(size)}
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
