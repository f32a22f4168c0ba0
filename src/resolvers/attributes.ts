// The list of attributes, for people who write rules.

import { commonValues, countHolders } from "../constraints/attribute-summary.js";
import { fields } from "../constraints/attribute-table.js";
import { checkFirst } from "../lists/request.js";
import { paginate, textKey } from "./connection.js";
import type { AttributeType, Resolvers } from "./generated/schema.js";

export const attributeResolvers: Resolvers = {
  Query: {
    async attributes(_, { search, ...page }, { shop, db }) {
      await shop.read();
      const wanted = search?.toLowerCase() ?? "";
      const all = [...shop.constraints.attributes.byName.values()]
        .filter(({ name }) => !fields.has(name) && name.toLowerCase().includes(wanted))
        .sort((a, b) => (a.name < b.name ? -1 : 1));
      return paginate(page, db.limits, {
        name: "attributes",
        key: textKey,
        keyOf: ({ name }) => name,
        read: (take, after = "") => all.filter(({ name }) => name > after).slice(0, take),
        count: () => all.length,
      });
    },
  },
  Attribute: {
    types: ({ types, keyTypes }) =>
      [...new Set([...types, ...keyTypes])]
        .sort()
        .map((type) => type.toUpperCase() as AttributeType),
    keys({ keyColumns }, { first }, { db }) {
      checkFirst(first, db.limits);
      return [...keyColumns.keys()].sort().slice(0, first);
    },
    private: ({ name }, _, { shop }) => shop.config.privateNames.has(name),
    count: countHolders,
    commonValues(attribute, { first }, { db }) {
      checkFirst(first, db.limits);
      return commonValues(attribute, first);
    },
  },
};
