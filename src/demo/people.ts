// The shoppers' names, and tastes that a model can find: a department or two, and a brand in each.

import type { UserInput } from "../store/inputs.js";
import { type Offer, type Shelf, slug } from "./catalog.js";
import { type Department, familyNames, givenNames } from "./departments.js";
import type { Dice } from "./dice.js";

export function randomName(dice: Dice): string {
  return `${dice.pick(givenNames)} ${dice.pick(familyNames)}`;
}

export function userNamed(name: string, number: number): UserInput {
  return { id: `${slug(name)}-${number}`, attributes: { name } };
}

export class Taste {
  /** The first one counts most. */
  readonly interests: Department[];
  private readonly favouriteBrands: Set<string>;

  constructor(
    private readonly dice: Dice,
    private readonly shelves: Shelf[],
  ) {
    this.interests = [dice.pick(shelves).department, dice.pick(shelves).department];
    this.favouriteBrands = new Set(this.interests.map(({ brands }) => dice.pickPopular(brands)));
  }

  browse(): Shelf {
    const { dice, shelves } = this;
    if (dice.chance(0.08)) return dice.pick(shelves);
    const interest = this.interests[dice.chance(0.7) ? 0 : 1];
    return dice.pick(shelves.filter(({ department }) => department === interest));
  }

  choose({ department, offers, offersByBrand }: Shelf): Offer {
    const brand = department.brands.find((candidate) => this.favouriteBrands.has(candidate));
    const ofBrand = brand && this.dice.chance(0.75) ? offersByBrand.get(brand) : undefined;
    return this.dice.pickPopular(ofBrand ?? offers);
  }
}
