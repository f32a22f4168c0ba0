// What a placement and each of its arms can say: a filter, what is served, a model, an order, quotas, pins, boosts and caps.

import type { ReactNode } from "react";
import type {
  ArmInput,
  BoostInput,
  CapInput,
  PinInput,
  QuotaInput,
  Serving,
} from "../generated/graphql";
import { ModelSelect } from "../models/model-select";
import { RuleEditor } from "../rules/rule-editor";
import { NumberField, SelectField, TextField } from "../ui/form";
import { Picker, SetsPicker } from "../ui/pickers";
import { Rows } from "./rows";

type Layout = Omit<ArmInput, "name" | "weight">;
type Window = Pick<QuotaInput, "from" | "until">;

const servings: [Serving, string][] = [
  ["RECOMMENDATIONS", "Recommendations"],
  ["BEST_SELLERS", "Best sellers"],
  ["OWN_PURCHASES", "The user's own purchases"],
  ["NOTHING", "Nothing: users are held out"],
];

export function LayoutFields({
  layout,
  inherited,
  onChange,
}: {
  layout: Layout;
  /** The placement's, if this is an arm's. */
  inherited?: Layout;
  onChange(change: Layout): void;
}): ReactNode {
  const { where, options, orderBy } = layout;
  return (
    <div className="stack loose">
      <div className="grid">
        <SetsPicker
          ids={(where?.constraintSets ?? []) as string[]}
          onChange={(constraintSets) => onChange({ where: { ...where, constraintSets } })}
        />
        <RuleEditor
          value={where?.rule ?? ""}
          hint="A $name takes its value from the request or its token."
          onChange={(rule) => onChange({ where: { ...where, rule: rule || null } })}
        />
        <SelectField<Serving | "">
          label="Serves"
          hint={inherited && "A plain rule, or nothing, shows what recommendations are worth."}
          value={layout.serves ?? (inherited ? "" : "RECOMMENDATIONS")}
          options={inherited ? [["", "What the placement serves"], ...servings] : servings}
          onChange={(serves) => onChange({ serves: serves || null })}
        />
        <ModelSelect
          value={String(options?.model ?? "")}
          onChange={(model) => onChange({ options: { ...options, model: model || null } })}
        />
        <TextField
          label="Market (optional)"
          hint="What is popular there counts most. If empty, a request may name one."
          value={options?.market ?? ""}
          onChange={(market) => onChange({ options: { ...options, market: market || null } })}
        />
        <TextField
          label="Order by (optional)"
          hint="An attribute, such as createdAt or price, in place of any ranking."
          value={orderBy?.attribute ?? ""}
          onChange={(attribute) =>
            onChange({ orderBy: attribute ? { ...orderBy, attribute } : null })
          }
        />
        {orderBy && (
          <SelectField
            label="Direction"
            value={orderBy.direction ?? "ASC"}
            options={[
              ["ASC", "Lowest or oldest first"],
              ["DESC", "Highest or newest first"],
            ]}
            onChange={(direction) => onChange({ orderBy: { ...orderBy, direction } })}
          />
        )}
      </div>
      <Rows<QuotaInput>
        noun="quota"
        title="Quotas"
        lead="Places that a set gets, such as 2 of every 10 for new items."
        rows={layout.quotas}
        inherited={inherited?.quotas}
        blank={{ constraintSet: "", count: 2, every: 10 }}
        onChange={(quotas) => onChange({ quotas })}
      >
        {(quota, change) => (
          <>
            <Picker
              label="Set"
              sort="set"
              value={String(quota.constraintSet)}
              onPick={({ id }) => change({ constraintSet: id })}
            />
            <NumberField
              label="Places"
              min={1}
              value={quota.count}
              onChange={(count) => change({ count })}
            />
            <NumberField
              label="Of every"
              min={1}
              value={quota.every ?? 10}
              onChange={(every) => change({ every })}
            />
            <WindowFields window={quota} onChange={change} />
          </>
        )}
      </Rows>
      <Rows<PinInput>
        noun="pin"
        title="Pins"
        lead="Items at fixed positions, for as long as they are eligible."
        rows={layout.pins}
        inherited={inherited?.pins}
        blank={{ itemId: "", position: 1 }}
        onChange={(pins) => onChange({ pins })}
      >
        {(pin, change) => (
          <>
            <Picker
              label="Item"
              sort="item"
              value={String(pin.itemId)}
              onPick={({ id }) => change({ itemId: id })}
            />
            <NumberField
              label="Position"
              min={1}
              value={pin.position}
              onChange={(position) => change({ position })}
            />
            <WindowFields window={pin} onChange={change} />
          </>
        )}
      </Rows>
      <Rows<BoostInput>
        noun="boost"
        title="Boosts"
        lead="With a factor of 3, a set's 12th item competes as the 4th. Below 1 moves it down."
        rows={layout.boosts}
        inherited={inherited?.boosts}
        blank={{ constraintSet: "", factor: 2 }}
        onChange={(boosts) => onChange({ boosts })}
      >
        {(boost, change) => (
          <>
            <Picker
              label="Set"
              sort="set"
              value={String(boost.constraintSet)}
              onPick={({ id }) => change({ constraintSet: id })}
            />
            <NumberField
              label="Factor"
              min={0.1}
              max={10}
              step="any"
              value={boost.factor}
              onChange={(factor) => change({ factor })}
            />
            <WindowFields window={boost} onChange={change} />
          </>
        )}
      </Rows>
      <Rows<CapInput>
        noun="cap"
        title="Caps"
        lead="The most items of a page that may share a value, such as a brand."
        rows={layout.caps}
        inherited={inherited?.caps}
        blank={{ attribute: "", most: 2 }}
        onChange={(caps) => onChange({ caps })}
      >
        {(cap, change) => (
          <>
            <TextField
              label="Attribute"
              required
              value={cap.attribute}
              onChange={(attribute) => change({ attribute })}
            />
            <NumberField
              label="At most"
              min={1}
              value={cap.most}
              onChange={(most) => change({ most })}
            />
          </>
        )}
      </Rows>
    </div>
  );
}

function WindowFields({
  window,
  onChange,
}: {
  window: Window;
  onChange(change: Window): void;
}): ReactNode {
  return (["from", "until"] as const).map((end) => (
    <TextField
      key={end}
      label={end === "from" ? "From (optional)" : "Until (optional)"}
      type="datetime-local"
      max="9999-12-31T23:59"
      value={localTime(window[end])}
      onChange={(text) => onChange({ [end]: text ? new Date(text).toISOString() : null })}
    />
  ));
}

function localTime(time?: string | null): string {
  if (!time) return "";
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
