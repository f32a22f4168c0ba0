// What a shop calls its items and users in a federated graph.

import { InputError } from "../errors.js";

export interface EntityNames {
  item: string;
  user: string;
}

const taken =
  /^(Espalier.*|(link|federation)__.*|Query|Mutation|Subscription|String|Int|Float|Boolean|ID)$/;

export function entityNamesIn({
  ESPALIER_ITEM_TYPE,
  ESPALIER_USER_TYPE,
}: NodeJS.ProcessEnv): EntityNames {
  const names = { item: ESPALIER_ITEM_TYPE || "Product", user: ESPALIER_USER_TYPE || "Customer" };
  if (
    names.item !== names.user &&
    Object.values(names).every((name) => /^[A-Za-z]\w*$/.test(name) && !taken.test(name))
  )
    return names;
  throw new InputError(
    `ESPALIER_ITEM_TYPE is "${names.item}" and ESPALIER_USER_TYPE "${names.user}". Give two different names of GraphQL types.`,
  );
}
