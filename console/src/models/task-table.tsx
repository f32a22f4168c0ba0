// How a model answers each of a shop's questions, beside the plain rule that it has to beat.

import type { ReactNode } from "react";
import { graphql } from "../generated";
import type { ShownTaskFragment } from "../generated/graphql";
import { figure } from "../ui/format";
import { Table } from "../ui/page";

graphql(`
  fragment ShownTask on TaskFigures { task questions rule model { ndcg } byRule { ndcg } }
`);

const meanings: Record<string, string> = {
  "next order": "What a user orders next",
  discovery: "The part of it that is new to them",
  cart: "The rest of an order, from its first lines",
  together: "The rest of an order, from one item and no user",
};

export function taskName(task: string): string {
  return task[0].toUpperCase() + task.slice(1);
}

export function TaskTable({ tasks }: { tasks: ShownTaskFragment[] }): ReactNode {
  return (
    <Table
      label="Figures by task"
      columns={["Task", "#Questions", "#Model's NDCG@10", "#Rule's NDCG@10", "Plain rule"]}
    >
      {tasks.map(({ task, questions, model, rule, byRule }) => (
        <tr key={task}>
          <th scope="row">
            {taskName(task)} <small>{meanings[task]}</small>
          </th>
          <td className="number">{figure(questions)}</td>
          <td className="number">{model.ndcg.toFixed(3)}</td>
          <td className="number">{byRule.ndcg.toFixed(3)}</td>
          <td>{rule}</td>
        </tr>
      ))}
    </Table>
  );
}
