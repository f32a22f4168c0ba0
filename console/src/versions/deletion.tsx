// Deleting a set or a placement, and the page of one that is gone.

import type { TypedDocumentNode } from "@apollo/client";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { pathOf } from "../address";
import { type Problem, useChange } from "../api/use-change";
import { ConfirmButton } from "../ui/confirm";
import { Empty, Notice } from "../ui/states";
import { dropDraft, useDrafts } from "./drafts";

interface DeleteButtonProps {
  list: "sets" | "placements";
  id: string;
  mutation: TypedDocumentNode<{ result: { userErrors: Problem[] } }, { id: string }>;
}

export function DeleteButton({ list, id, mutation }: DeleteButtonProps): ReactNode {
  const remove = useChange(mutation, { removes: true });
  const [, navigate] = useLocation();
  async function confirm(): Promise<void> {
    if (!(await remove.run({ id }))) return;
    dropDraft(pathOf(list, id));
    navigate(`/${list}`);
  }
  return (
    <ConfirmButton
      action="Delete"
      subject={id}
      consequence="Its history goes with it, and requests that name it will fail."
      change={remove}
      onConfirm={confirm}
    />
  );
}

/** `children` are its editor, for someone who was editing it when a colleague deleted it. */
export function Missing({
  noun,
  path,
  children,
}: {
  noun: string;
  path: string;
  children: ReactNode;
}): ReactNode {
  if (!useDrafts((all) => path in all))
    return <Empty>There is no such {noun}. Choose one from the list.</Empty>;
  return (
    <>
      <Notice tone="warn">This {noun} has been deleted. Saving your draft makes it again.</Notice>
      {children}
    </>
  );
}
