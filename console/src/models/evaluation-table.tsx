// An evaluation's models beside the baselines.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { graphql } from "../generated";
import { figure, percent } from "../ui/format";
import { Table } from "../ui/page";
import { Loaded } from "../ui/states";
import { type Estimate, EstimateCell } from "./estimate-cell";
import { ReplayTable, type TaskResults } from "./replay-table";

const evaluationQuery = graphql(`
  query Evaluation($id: ID!) { job(id: $id) { evaluation } }
`);

type AtTen = { 10: Estimate };

interface Scope {
  within?: string;
  slice?: string;
  cases: number;
  results: { name: string; recall: AtTen; ndcg: AtTen; coverage: number }[];
}

interface Report {
  scopes: Scope[];
  /** Only a replay has these, and it has no scopes. */
  tasks?: TaskResults[];
}

export function EvaluationTable({ jobId }: { jobId: string }): ReactNode {
  const query = useQuery(evaluationQuery, { variables: { id: jobId } });
  return (
    <Loaded query={query} what="the figures">
      {({ job }) => {
        const report = job?.evaluation as Report | undefined;
        if (report?.tasks) return <ReplayTable jobId={jobId} tasks={report.tasks} />;
        return report?.scopes.map(({ slice, within = slice, cases, results }) => (
          <Table
            key={within ?? ""}
            label={`Figures of job ${jobId} ${within ?? ""}`}
            columns={[
              `${within ?? "The whole catalog"}, ${figure(cases)} held-out cases`,
              "#Recall@10",
              "#NDCG@10",
              "#Catalog shown",
            ]}
          >
            {results.map(({ name, recall, ndcg, coverage }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <EstimateCell estimate={recall[10]} />
                <EstimateCell estimate={ndcg[10]} />
                <td className="number">{percent(coverage, 0)}</td>
              </tr>
            ))}
          </Table>
        ));
      }}
    </Loaded>
  );
}
