// An evaluation's models beside the baselines.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { graphql } from "../generated";
import { figure, percent } from "../ui/format";
import { Table } from "../ui/page";
import { Loaded } from "../ui/states";

const evaluationQuery = graphql(`
  query Evaluation($id: ID!) { job(id: $id) { evaluation } }
`);

type AtTen = { 10: { mean: number; margin: number } };

interface Scope {
  within?: string;
  cases: number;
  results: { name: string; recall: AtTen; ndcg: AtTen; coverage: number }[];
}

export function EvaluationTable({ jobId }: { jobId: string }): ReactNode {
  const query = useQuery(evaluationQuery, { variables: { id: jobId } });
  const estimate = ({ 10: { mean, margin } }: AtTen): ReactNode => (
    <td className="number">
      {mean.toFixed(3)} <small>± {margin.toFixed(3)}</small>
    </td>
  );
  return (
    <Loaded query={query} what="the figures">
      {({ job }) =>
        (job?.evaluation as { scopes: Scope[] } | undefined)?.scopes.map(
          ({ within, cases, results }) => (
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
                  {estimate(recall)}
                  {estimate(ndcg)}
                  <td className="number">{percent(coverage, 0)}</td>
                </tr>
              ))}
            </Table>
          ),
        )
      }
    </Loaded>
  );
}
