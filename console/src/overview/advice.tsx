// What the shop needs next, each with its control.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { graphql } from "../generated";
import type { AdviceKind, ShownAdviceFragment } from "../generated/graphql";
import { ActivateButton } from "../models/activation";
import { Loaded, Message, Notice, type Tone } from "../ui/states";

graphql(`
  fragment ShownAdvice on Advice { kind cause constraintSets model { id } }
`);
const adviceQuery = graphql(`
  query Advice {
    advice { ...ShownAdvice }
    placements(first: 1) { nodes { id } }
  }
`);

const upload = { label: "Upload a file", path: "/catalog/upload" };
const toModels = (label: string): { label: string; path: string } => ({ label, path: "/models" });

const wordings: Record<
  AdviceKind,
  { tone: Tone; text: string; offer?: { label: string; path: string } }
> = {
  NOTHING_ELIGIBLE: { tone: "bad", text: "Every list is empty." },
  ADD_ITEMS: { tone: "warn", text: "The shop has no items yet.", offer: upload },
  ADD_EVENTS: { tone: "warn", text: "The shop has no orders or other events yet.", offer: upload },
  START_WORKER: {
    tone: "bad",
    text: "A job is waiting, and no worker is running. Ask whoever runs the servers to start one.",
  },
  TRAINING: {
    tone: "plain",
    text: "The first model is being trained. Until then, lists come from the live counts.",
    offer: toModels("Follow it"),
  },
  TRAINING_FAILED: {
    tone: "bad",
    text: "The last training failed.",
    offer: toModels("See the job"),
  },
  ACTIVATE_MODEL: { tone: "warn", text: "A model is ready, and not active yet." },
  TRAIN_MODEL: {
    tone: "warn",
    text: "There is no model, so lists come from the live counts.",
    offer: toModels("Train one"),
  },
  START_SERVER: { tone: "warn", text: "No server has been heard from lately." },
  MODEL_BEHIND: {
    tone: "warn",
    text: "The active model is behind best sellers. Upload more orders and train again, or go back to an earlier model.",
    offer: toModels("See the models"),
  },
  MODEL_OLD: { tone: "warn", text: "", offer: toModels("Train again") },
};

export function NextSteps(): ReactNode {
  const query = useQuery(adviceQuery, { pollInterval: 3_000 });
  return (
    <section className="stack tight" aria-label="Next steps">
      <Loaded query={query} what="the shop's state">
        {({ advice, placements }) =>
          advice.length > 0 ? (
            advice.map((one) => <Step key={one.kind} advice={one} />)
          ) : query.error ? null : (
            <Notice tone="good">
              All is well: a model is active, and lists have items.{" "}
              {placements.nodes.length === 0 && (
                <Link href="/new-placement">Make a placement for your storefront</Link>
              )}
            </Notice>
          )
        }
      </Loaded>
    </section>
  );
}

function Step({
  advice: { kind, cause, constraintSets, model },
}: {
  advice: ShownAdviceFragment;
}): ReactNode {
  const { tone, text, offer } = wordings[kind];
  return (
    <Notice tone={tone}>
      <div className="heading">
        <span>
          {text} {cause && <Message of={cause} />}
        </span>
        <div className="row">
          {constraintSets.map((id) => (
            <Link key={id} href={pathOf("sets", id)}>
              Open {id}
            </Link>
          ))}
          {kind === "ACTIVATE_MODEL" && model && <ActivateButton id={model.id} />}
          {offer && <Link href={offer.path}>{offer.label}</Link>}
        </div>
      </div>
    </Notice>
  );
}
