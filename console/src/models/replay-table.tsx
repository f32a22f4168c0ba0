// A replay's results: a column for each task, and a row for each way to answer it.

import type { ReactNode } from "react";
import { figure } from "../ui/format";
import { Table } from "../ui/page";
import { type Estimate, EstimateCell } from "./estimate-cell";
import { taskName } from "./task-table";

export interface TaskResults {
  task: string;
  questions: number;
  results: { name: string; ndcg: Estimate }[];
}

export function ReplayTable({ jobId, tasks }: { jobId: string; tasks: TaskResults[] }): ReactNode {
  const names = new Set(tasks.flatMap(({ results }) => results.map(({ name }) => name)));
  return (
    <>
      <Table
        label={`Figures of job ${jobId}`}
        columns={["NDCG@10 in the replay", ...tasks.map(({ task }) => `#${taskName(task)}`)]}
      >
        {Array.from(names, (name) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {tasks.map(({ task, results }) => (
              <EstimateCell
                key={task}
                estimate={results.find((result) => result.name === name)?.ndcg}
              />
            ))}
          </tr>
        ))}
        <tr>
          <th scope="row">Questions asked</th>
          {tasks.map(({ task, questions }) => (
            <td key={task} className="number">
              {figure(questions)}
            </td>
          ))}
        </tr>
      </Table>
      <small>± is a 95% interval. A dash means that the rule does not apply to the task.</small>
    </>
  );
}
