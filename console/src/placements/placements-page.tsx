// The list of placements.

import { useQuery } from "@apollo/client/react";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { graphql } from "../generated";
import { some } from "../ui/format";
import { Card, Page } from "../ui/page";
import { PagedTable, usePages } from "../ui/pager";
import { Badge, Loaded } from "../ui/states";

const placementsQuery = graphql(`
  query Placements($after: String) {
    placements(first: 20, after: $after) {
      pageInfo { ...Paging }
      nodes { id version description quotas { constraintSet } arms { name } }
    }
  }
`);

export function PlacementsPage(): ReactNode {
  const pages = usePages();
  const placements = useQuery(placementsQuery, { variables: { after: pages.after } });
  return (
    <Page
      title="Placements"
      lead="A storefront asks for a placement by its ID. What that means is decided here, with no deployment."
      actions={
        <Link href="/new-placement" className="button primary">
          <Plus /> New placement
        </Link>
      }
    >
      <Card title="All placements">
        <Loaded query={placements} what="the placements">
          {({ placements }) => (
            <PagedTable
              label="Placement list"
              columns={["Placement", "Quotas for", "Experiment", "#Version"]}
              pages={pages}
              connection={placements}
              empty="There are none yet. Choose New placement, and start with one for the home page."
            >
              {({ id, version, description, quotas, arms }) => (
                <tr key={id}>
                  <td>
                    <Link href={pathOf("placements", id)} className="title">
                      {id}
                    </Link>{" "}
                    <small className="clamped">{description}</small>
                  </td>
                  <td>{quotas.map(({ constraintSet }) => constraintSet).join(", ") || "–"}</td>
                  <td>
                    {arms.length > 0 ? <Badge tone="warn">{some(arms.length, "arm")}</Badge> : "–"}
                  </td>
                  <td className="number">{version}</td>
                </tr>
              )}
            </PagedTable>
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
