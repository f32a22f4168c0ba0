// Runs a mutation whose payload is aliased `result`, and keeps what went wrong.

import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { messageOf } from "./client";

export interface Problem {
  code?: string;
  message: string;
  path?: string[];
}

export interface Change<Payload, Variables> {
  /** Undefined if it was refused. Either way, the page's queries have run again by then. */
  run(variables: Variables): Promise<Payload | undefined>;
  isRunning: boolean;
  problems: Problem[];
  dismiss(): void;
}

export function useChange<
  Data extends { result: { userErrors: Problem[] } },
  Variables extends OperationVariables,
>(mutation: TypedDocumentNode<Data, Variables>): Change<Data["result"], Variables> {
  const client = useApolloClient();
  const [isRunning, setRunning] = useState(false);
  const [problems, setProblems] = useState<Problem[]>([]);
  async function run(variables: Variables): Promise<Data["result"] | undefined> {
    setRunning(true);
    try {
      const { result } = (
        await client.mutate<Data>({ mutation: mutation as TypedDocumentNode<Data>, variables })
      ).data as Data;
      // A query that fails shows that in its own place.
      await client.refetchQueries({ include: "active" }).catch(() => {});
      setProblems(result.userErrors);
      return result.userErrors.length === 0 ? result : undefined;
    } catch (error) {
      setProblems([{ message: messageOf(error) }]);
      return undefined;
    } finally {
      setRunning(false);
    }
  }
  return { run, isRunning, problems, dismiss: () => setProblems([]) };
}
