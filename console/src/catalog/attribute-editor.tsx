// An item's attributes, each with its way to be changed.

import { type ReactNode, useState } from "react";
import { useMay } from "../session";
import { valueText } from "../ui/format";
import { isWebAddress } from "../ui/item";
import { Table } from "../ui/page";
import { AttributeForm } from "./attribute-form";

export function AttributeEditor({
  id,
  attributes,
}: {
  id: string;
  attributes: Record<string, unknown>;
}): ReactNode {
  // Several may be open, so that opening one does not drop what was typed in another. Null is a new one.
  const [open, setOpen] = useState<(string | null)[]>([]);
  const mayWrite = useMay("WRITE_CATALOG");
  return (
    <>
      {Object.keys(attributes).length > 0 && (
        <Table label="Attributes" columns={["Attribute", "Value", ""]}>
          {Object.entries(attributes)
            .sort()
            .map(([name, held]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  <span className="clamped">
                    {isWebAddress(held) ? (
                      <a href={held} target="_blank" rel="noreferrer">
                        {held}
                      </a>
                    ) : (
                      valueText(held).replace(/^data:image\/.*/s, "An embedded picture")
                    )}
                  </span>
                </td>
                <td className="number">
                  {mayWrite && (
                    <button
                      type="button"
                      className="link"
                      aria-label={`Edit ${name}`}
                      onClick={() => setOpen([...new Set([...open, name])])}
                    >
                      Edit
                    </button>
                  )}
                </td>
              </tr>
            ))}
        </Table>
      )}
      {open.map((name) => (
        <AttributeForm
          key={JSON.stringify(name)}
          id={id}
          attributes={attributes}
          name={name ?? undefined}
          onDone={() => setOpen((now) => now.filter((other) => other !== name))}
        />
      ))}
      {mayWrite && !open.includes(null) && (
        <div>
          <button type="button" onClick={() => setOpen([...open, null])}>
            Add an attribute
          </button>
        </div>
      )}
    </>
  );
}
