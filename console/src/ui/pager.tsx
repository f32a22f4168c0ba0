// Moves through a connection, one page in memory at a time.

import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { PagingFragment } from "../generated/graphql";
import { Table } from "./page";
import { Empty } from "./states";

graphql(`
  fragment Paging on PageInfo { hasNextPage endCursor }
`);

export interface Pages {
  after?: string;
  cursors: string[];
  goTo(cursors: string[]): void;
}

/** It starts again when the search changes. */
export function usePages(search = ""): Pages {
  const [state, setState] = useState({ search, cursors: [] as string[] });
  const cursors = state.search === search ? state.cursors : [];
  return { after: cursors.at(-1), cursors, goTo: (next) => setState({ search, cursors: next }) };
}

export function Pager({
  pages: { cursors, goTo },
  pageInfo,
}: {
  pages: Pages;
  pageInfo: PagingFragment;
}): ReactNode {
  const next = pageInfo.hasNextPage && pageInfo.endCursor;
  if (!next && cursors.length === 0) return null;
  return (
    <div className="row end">
      <span className="muted">Page {cursors.length + 1}</span>
      <button
        type="button"
        disabled={cursors.length === 0}
        onClick={() => goTo(cursors.slice(0, -1))}
      >
        Previous
      </button>
      <button
        type="button"
        disabled={!next}
        onClick={() => next && next !== cursors.at(-1) && goTo([...cursors, next])}
      >
        Next
      </button>
    </div>
  );
}

interface PagedTableProps<Node> {
  label: string;
  columns: string[];
  pages: Pages;
  connection: { nodes: Node[]; pageInfo: PagingFragment };
  /** What to do if there is nothing. */
  empty: string;
  children(node: Node): ReactNode;
}

export function PagedTable<Node>({
  pages,
  connection: { nodes, pageInfo },
  empty,
  children,
  ...table
}: PagedTableProps<Node>): ReactNode {
  return (
    <>
      {nodes.length > 0 ? (
        <Table {...table}>{nodes.map(children)}</Table>
      ) : (
        <Empty>
          {pages.after ? "Nothing is left on this page. Go to the previous one." : empty}
        </Empty>
      )}
      <Pager pages={pages} pageInfo={pageInfo} />
    </>
  );
}
