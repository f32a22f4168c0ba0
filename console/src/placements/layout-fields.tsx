// What a placement and each of its arms can say: a filter, what is served, a model, an order, quotas, pins, boosts and caps.

import type { ReactNode } from "react";
import type { BoostInput, CapInput, PinInput, QuotaInput, Serving } from "../generated/graphql";
import { ModelSelect } from "../models/model-select";
import { RuleEditor } from "../rules/rule-editor";
import { CheckField, SelectField, TextField } from "../ui/form";
import { NumberField } from "../ui/number-field";
import { ManyPicker, Picker } from "../ui/pickers";
import { BoostTarget } from "./boost-target";
import { type Layout, servings } from "./definition";
import { Rows } from "./rows";
import { WindowFields } from "./window-fields";

interface LayoutProps {
  layout: Layout;
  /** The placement's, if this is an arm's. */
  inherited?: Layout;
  /** The server's message about the rule at a path such as "where.rule". */
  mistakeAt(path: string): string | undefined;
  onChange(change: Layout): void;
}

const counts = { min: 1, max: 10_000, isWhole: true };

export function LayoutFields(props: LayoutProps): ReactNode {
  return (
    <div className="stack loose">
      <Choosing {...props} />
      <Arranging {...props} />
    </div>
  );
}

function Choosing({ layout, inherited, mistakeAt, onChange }: LayoutProps): ReactNode {
  const { where, options, orderBy } = layout;
  const served = Object.entries(servings) as [Serving, string][];
  return (
    <>
      <RuleEditor
        value={where?.rule ?? ""}
        mistake={mistakeAt("where.rule")}
        hint="A $name takes its value from the request or its token."
        onChange={(rule) => onChange({ where: { ...where, rule } })}
      />
      <div className="columns">
        <ManyPicker
          label="Inside the sets"
          sort="set"
          ids={(where?.constraintSets ?? []) as string[]}
          onChange={(constraintSets) => onChange({ where: { ...where, constraintSets } })}
        />
        <SelectField<Serving | "">
          label="Serves"
          hint={inherited && "A plain rule, or nothing, shows what recommendations are worth."}
          value={layout.serves ?? (inherited ? "" : "RECOMMENDATIONS")}
          options={inherited ? [["", "What the placement serves"], ...served] : served}
          onChange={(serves) => onChange({ serves: serves || null })}
        />
        <ModelSelect
          value={options?.model ?? ""}
          onChange={(model) => onChange({ options: { ...options, model } })}
        />
        <TextField
          label="Market (optional)"
          hint="What is popular there counts most. If empty, a request may name one."
          value={options?.market ?? ""}
          onChange={(market) => onChange({ options: { ...options, market } })}
        />
        <TextField
          label="Order by (optional)"
          hint="An attribute, such as createdAt or price, in place of any ranking."
          value={orderBy?.attribute ?? ""}
          onChange={(attribute) =>
            onChange({
              orderBy: attribute.trim() ? { direction: "ASC", ...orderBy, attribute } : null,
            })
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
      <CheckField
        label="Show items that the user has seen"
        value={options?.includeSeen ?? inherited?.options?.includeSeen ?? false}
        onChange={(isOn) => {
          const isInherited = isOn === (inherited?.options?.includeSeen ?? false);
          onChange({ options: { ...options, includeSeen: isInherited ? null : isOn } });
        }}
      />
    </>
  );
}

function Arranging({ layout, inherited, mistakeAt, onChange }: LayoutProps): ReactNode {
  const during = (
    window: PinInput | QuotaInput | BoostInput,
    change: (part: object) => void,
  ): ReactNode => <WindowFields window={window} onChange={change} />;
  return (
    <>
      <Rows<QuotaInput>
        noun="quota"
        title="Quotas"
        lead="Places that a set gets, such as 2 of every 10 for new items."
        rows={layout.quotas}
        inherited={inherited?.quotas}
        blank={{ constraintSet: "", count: 2, every: 10 }}
        onChange={(quotas) => onChange({ quotas })}
        below={during}
      >
        {(quota, change) => (
          <>
            <Picker
              label="Set"
              sort="set"
              required
              value={quota.constraintSet ?? ""}
              onPick={(constraintSet) => change({ constraintSet })}
            />
            <NumberField
              label="Places"
              {...counts}
              value={quota.count}
              onChange={(count) => change({ count })}
            />
            <NumberField
              label="Of every"
              {...counts}
              value={quota.every ?? Number.NaN}
              onChange={(every) => change({ every })}
            />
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
        below={during}
      >
        {(pin, change) => (
          <>
            <Picker
              label="Item"
              sort="item"
              required
              value={pin.itemId ?? ""}
              onPick={(itemId) => change({ itemId })}
            />
            <NumberField
              label="Position"
              {...counts}
              value={pin.position}
              onChange={(position) => change({ position })}
            />
          </>
        )}
      </Rows>
      <Rows<BoostInput>
        noun="boost"
        title="Boosts"
        lead="For a category, a brand or a set. With a factor of 3, the 12th item competes as the 4th. Below 1 moves it down."
        rows={layout.boosts}
        inherited={inherited?.boosts}
        blank={{ factor: 2 }}
        onChange={(boosts) => onChange({ boosts })}
        below={during}
      >
        {(boost, change, at) => (
          <>
            <BoostTarget boost={boost} mistake={mistakeAt(`boosts.${at}.rule`)} onChange={change} />
            <NumberField
              label="Factor"
              min={0.1}
              max={10}
              value={boost.factor}
              onChange={(factor) => change({ factor })}
            />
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
              value={cap.attribute ?? ""}
              onChange={(attribute) => change({ attribute })}
            />
            <NumberField
              label="At most"
              {...counts}
              value={cap.most}
              onChange={(most) => change({ most })}
            />
          </>
        )}
      </Rows>
    </>
  );
}
