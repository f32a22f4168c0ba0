// Runs a mutation whose payload is aliased `result`, and keeps what went wrong.

import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { useApolloClient } from "@apollo/client/react";
import { useRef, useState } from "react";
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

/** If it `removes` something, finding that gone already is no failure. It must then ask for the errors' codes. */
export function useChange<
  Data extends { result: { userErrors: Problem[] } },
  Variables extends OperationVariables,
>(
  mutation: TypedDocumentNode<Data, Variables>,
  { removes = false }: { removes?: boolean } = {},
): Change<Data["result"], Variables> {
  const client = useApolloClient();
  const [runningCount, setRunningCount] = useState(0);
  const [problems, setProblems] = useState<Problem[]>([]);
  const running = useRef(new Map<string, Promise<Data["result"] | undefined>>());

  async function send(variables: Variables): Promise<Data["result"] | undefined> {
    try {
      const { result } = (
        await client.mutate<Data>({ mutation: mutation as TypedDocumentNode<Data>, variables })
      ).data as Data;
      // A query that fails shows that in its own place.
      await Promise.allSettled(client.refetchQueries({ include: "active" }).results);
      const found = result.userErrors.filter(({ code }) => !(removes && code === "NOT_FOUND"));
      setProblems(found);
      return found.length === 0 ? result : undefined;
    } catch (error) {
      setProblems([{ message: messageOf(error) }]);
      return undefined;
    }
  }

  /** The same change, asked for again while it runs, is sent once. */
  function run(variables: Variables): Promise<Data["result"] | undefined> {
    const [key, all] = [JSON.stringify(variables), running.current];
    const sending =
      all.get(key) ??
      send(variables).finally(() => {
        all.delete(key);
        setRunningCount(all.size);
      });
    setRunningCount(all.set(key, sending).size);
    return sending;
  }
  return { run, isRunning: runningCount > 0, problems, dismiss: () => setProblems([]) };
}

/** For one dialog's calls. Not `randomUUID`, which a page without TLS lacks. */
export function useIdempotencyKey(): string {
  return useState(() => crypto.getRandomValues(new Uint32Array(4)).join())[0];
}
