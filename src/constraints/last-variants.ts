// The variants that each product lost most recently, and the way back from them to the product.

export class LastVariants {
  private readonly byProduct = new Map<number, readonly number[]>();
  /** A variant that was moved more than once has left several products. */
  private readonly byVariant = new Map<number, number[]>();

  of(product: number): readonly number[] {
    return this.byProduct.get(product) ?? [];
  }

  productsLeftBy(variant: number): readonly number[] {
    return this.byVariant.get(variant) ?? [];
  }

  /** True if they differ from those that the product had. */
  put(product: number, variants: readonly number[]): boolean {
    const before = this.of(product);
    if (before.length === variants.length && before.every((one, at) => one === variants[at]))
      return false;
    for (const variant of before) {
      const others = this.productsLeftBy(variant).filter((other) => other !== product);
      if (others.length > 0) this.byVariant.set(variant, others);
      else this.byVariant.delete(variant);
    }
    for (const variant of variants)
      this.byVariant.set(variant, [...this.productsLeftBy(variant), product]);
    if (variants.length > 0) this.byProduct.set(product, variants);
    else this.byProduct.delete(product);
    return true;
  }
}
