// Random items and rules, and what they mean, worked out item by item in the plainest way.

export const hourMs = 3_600_000;
export const startMs = Date.UTC(2026, 0, 10);

const brands = ["Opi", "opi", "L'Oréal", "Essie"];
const tags = ["gel", "matte", "vegan"];
const words = ["Red lipstick", "Nail polish", "RED dye", "Soft brush", "Hair oil", "Face cream"];
const quote = (text) => `'${text.replaceAll("'", "''")}'`;
const whole = (dice, below) => Math.floor(dice.between(0, below));
const someTime = (dice) => new Date(startMs + (whole(dice, 13) - 6) * hourMs).toISOString();

const attributeMakers = {
  price: (dice) => (dice.chance(0.9) ? whole(dice, 6) : "on request"),
  cost: (dice) => whole(dice, 6),
  brand: (dice) => dice.pick(brands),
  tags: (dice) => tags.filter(() => dice.chance(0.4)),
  sizes: (dice) => [0, 2, 4, 6].filter(() => dice.chance(0.4)),
  in_stock: (dice) => dice.chance(0.7),
  stock: (dice) => ({ [dice.pick(["de", "fr"])]: dice.chance(0.9) ? whole(dice, 3) : null }),
  published: someTime,
};

/** Holds every type that the rules below compare with. */
export const sampleItem = {
  id: "sample",
  attributes: {
    price: 1,
    cost: 1,
    brand: "a",
    tags: ["a"],
    sizes: [1],
    in_stock: true,
    stock: { de: 1 },
    published: "2026-01-01",
  },
};

export function randomPatch(dice, share) {
  const chosen = Object.entries(attributeMakers).filter(() => dice.chance(share));
  return {
    ...(dice.chance(share) && { title: `${dice.pick(words)} ${dice.pick(brands)}` }),
    attributes: Object.fromEntries(
      chosen.map(([name, make]) => [name, dice.chance(0.9) ? make(dice) : null]),
    ),
  };
}

export function randomVariables(dice) {
  return {
    budget: whole(dice, 6),
    market: dice.pick(["de", "fr", "uk"]),
    brands: brands.filter(() => dice.chance(0.5)),
  };
}

const operators = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
};
const compares = (a, operator, b) =>
  a !== undefined && typeof a === typeof b && operators[operator](a, b);

/** `holds(item, scope)`, where scope has nowMs, inSet, variables, user and anchor. */
function randomLeaf(dice, { setIds, itemIds, isRequest }) {
  const operator = dice.pick(Object.keys(operators));
  const [number, hours, brand, tag] = [
    whole(dice, 6),
    whole(dice, 4),
    dice.pick(brands),
    dice.pick(tags),
  ];
  const [time, setId, itemId] = [someTime(dice), dice.pick(setIds), dice.pick(itemIds)];
  const msOf = ({ published }) => published && Date.parse(published);
  const leaves = [
    [`price ${operator} ${number}`, (item) => compares(item.price, operator, number)],
    [`${number} ${operator} price`, (item) => compares(number, operator, item.price)],
    [`price ${operator} cost`, (item) => compares(item.price, operator, item.cost)],
    [`price NOT BETWEEN 1 AND ${number}`, ({ price }) => !(price >= 1 && price <= number)],
    [
      `sizes between 1 and ${number}`,
      ({ sizes = [] }) => sizes.some((size) => size >= 1 && size <= number),
    ],
    [`brand != ${quote(brand)}`, (item) => item.brand !== brand],
    [`\`brand\` IN ("Essie", ${quote(brand)})`, (item) => ["Essie", brand].includes(item.brand)],
    [`tags = '${tag}'`, (item) => item.tags?.includes(tag)],
    ["tags IS NULL", (item) => !item.tags?.length],
    ["stock IS NOT NULL", (item) => Object.keys(item.stock).length > 0],
    [`stock['de'] ${operator} 1`, (item) => compares(item.stock.de, operator, 1)],
    ["in_stock", (item) => item.in_stock === true],
    ["title CONTAINS 'red'", (item) => /red/i.test(item.title ?? "")],
    [`id <> '${itemId}'`, (item) => item.id !== itemId && item.parentId !== itemId],
    [
      `published ${operator} '${time.slice(0, 16)}'`,
      (item) => compares(msOf(item), operator, Date.parse(time)),
    ],
    [
      `published ${operator} NOW - ${hours}h`,
      (item, { nowMs }) => compares(msOf(item), operator, nowMs - hours * hourMs),
    ],
    [`NOW ${operator} published`, (item, { nowMs }) => compares(nowMs, operator, msOf(item))],
    [`NOW ${operator} '${time}'`, (_, { nowMs }) => compares(nowMs, operator, Date.parse(time))],
    ["TRUE", () => true],
    ...Array(setId ? (isRequest ? 4 : 12) : 0).fill([
      `SET('${setId}')`,
      (item, { inSet }) => inSet(setId, item),
    ]),
  ];
  const withReferences = [
    ["price <= $budget", (item, { variables }) => compares(item.price, "<=", variables.budget)],
    ["stock[$market] > 0", (item, { variables }) => item.stock[variables.market] > 0],
    ["brand NOT IN $brands", (item, { variables }) => !variables.brands.includes(item.brand)],
    ["brand = $user.brand", (item, { user }) => compares(item.brand, "=", user?.brand)],
    ["price > $anchor.price", (item, { anchor }) => compares(item.price, ">", anchor?.price)],
    [
      "tags IN $anchor.tags",
      (item, { anchor }) => item.tags?.some((own) => anchor?.tags?.includes(own)),
    ],
    ["$anchor.brand IS NULL", (_, { anchor }) => anchor?.brand === undefined],
  ];
  const [text, holds] = dice.pick(isRequest ? [...leaves, ...withReferences] : leaves);
  return { text, holds, uses: text.startsWith("SET") ? [setId] : [] };
}

export function randomRule(dice, names, depth = 2) {
  if (depth === 0 || dice.chance(0.3)) return randomLeaf(dice, names);
  const [a, b, c] = [0, 1, 2].map(() => randomRule(dice, names, depth - 1));
  const [text, holds, parts] = dice.pick([
    [`NOT (${a.text})`, (...args) => !a.holds(...args), [a]],
    [`(${a.text}) AND (${b.text})`, (...args) => a.holds(...args) && b.holds(...args), [a, b]],
    [
      `(${a.text}) or not (${b.text})\nAND (${c.text})`,
      (...args) => a.holds(...args) || (!b.holds(...args) && c.holds(...args)),
      [a, b, c],
    ],
  ]);
  return { text, holds, uses: parts.flatMap(({ uses }) => uses) };
}

const withoutNulls = (record) =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value != null));

export class Oracle {
  items = new Map();
  sets = new Map();
  users = new Map();
  /** From each blocked ID to the one that blockItems was given: itself or its parent. */
  blocked = new Map();
  /** From a product's ID to those of the variants that it lost most recently. */
  lastVariants = new Map();
  nowMs = startMs;

  /** False if the row must be refused. */
  upsert({ id, attributes: { stock, ...attributes }, ...fields }) {
    const parent = this.items.get(fields.parentId);
    const mayBeVariant =
      parent && !parent.parentId && parent.id !== id && this.variantsOf(id).length === 0;
    if (fields.parentId && !mayBeVariant) return false;
    const before = this.items.get(id);
    if (before?.parentId && fields.parentId !== undefined && fields.parentId !== before.parentId)
      this.lose(before.parentId, [id]);
    const merged = stock === null ? {} : withoutNulls({ ...before?.stock, ...stock });
    this.items.set(id, withoutNulls({ ...before, id, ...fields, ...attributes, stock: merged }));
    return true;
  }

  delete(...ids) {
    const gone = [...this.items.values()].filter(
      ({ id, parentId }) => ids.includes(id) || ids.includes(parentId),
    );
    for (const { id, parentId } of gone) {
      const lost = gone.filter((other) => other.parentId === parentId).map((other) => other.id);
      if (parentId) this.lose(parentId, lost);
      this.items.delete(id);
    }
  }

  lose(productId, variantIds) {
    this.lastVariants.set(productId, variantIds);
    const named = this.blocked.get(productId);
    for (const id of variantIds) if (named && !this.blocked.has(id)) this.blocked.set(id, named);
  }

  /** Whether the offer is a product whose last variants all pass `isNamed`. */
  isEmptiedOf(offer, isNamed) {
    return this.lastVariants.get(offer.id)?.every(isNamed) ?? false;
  }

  variantsOf(id) {
    return [...this.items.values()].filter(({ parentId }) => parentId === id);
  }

  rootOf(id) {
    return this.items.get(id)?.parentId ?? this.items.get(id)?.id;
  }

  inherited(item) {
    const parent = this.items.get(item?.parentId);
    return item && { ...parent, ...item, stock: { ...parent?.stock, ...item.stock } };
  }

  inSet = (id, offer) => {
    const { rule, include, exclude } = this.sets.get(id);
    const covers = (ids) => ids.includes(offer.id) || ids.includes(offer.parentId);
    if (this.isEmptiedOf(offer, (variant) => exclude.includes(variant))) return false;
    return !covers(exclude) && (covers(include) || Boolean(rule?.holds(offer, this)));
  };

  /** The IDs of the listed items that pass. */
  matching(...request) {
    return [...this.offersByItem(...request).keys()];
  }

  /** For each listed item that passes, the offers that do. */
  offersByItem(
    { constraintSets = [], rule, variables, exclude = [] },
    { isEnforced, user, anchorId } = {},
  ) {
    const enforced = [...this.sets.keys()].filter((id) => isEnforced && this.sets.get(id).enforced);
    const anchor = this.inherited(this.items.get(anchorId));
    const scope = { nowMs: this.nowMs, inSet: this.inSet, variables, user, anchor };
    const isBlocked = (id) => this.blocked.has(id);
    const passes = (offer) =>
      !(isEnforced && (isBlocked(offer.id) || isBlocked(offer.parentId))) &&
      !(isEnforced && this.isEmptiedOf(offer, isBlocked)) &&
      [...enforced, ...constraintSets].every((id) => this.inSet(id, offer)) &&
      (!rule || rule.holds(offer, scope));
    const left = [...this.lastVariants]
      .filter(([, variants]) => variants.some((id) => exclude.includes(id)))
      .flatMap(([id]) => (this.variantsOf(id).length === 0 ? id : []));
    const excluded = [...exclude, ...left].map((id) => this.rootOf(id));
    const entries = [...this.items.values()]
      .filter((item) => !item.parentId && !excluded.includes(item.id))
      .map((item) => {
        const variants = this.variantsOf(item.id);
        const offers = (variants.length > 0 ? variants : [item]).map((one) => this.inherited(one));
        return [item.id, offers.filter(passes)];
      });
    return new Map(entries.filter(([, offers]) => offers.length > 0));
  }

  historyOf({ userId, recentItemIds }) {
    const ids = [...(this.users.get(userId)?.itemIds ?? []), ...recentItemIds];
    return ids.flatMap((id) => this.rootOf(id) ?? []);
  }

  offersFor(feed) {
    return this.offersByItem(feed.where, {
      isEnforced: true,
      user: this.users.get(feed.userId),
      anchorId: feed.recentItemIds.at(-1),
    });
  }

  eligible(feed) {
    const seen = feed.options.includeSeen ? [] : this.historyOf(feed);
    return [...this.offersFor(feed).keys()].filter((id) => !seen.includes(id));
  }
}
