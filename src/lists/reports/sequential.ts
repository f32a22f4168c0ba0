// Bounds that hold at every look at once, however often someone checks a running experiment: the
// asymptotic confidence sequence of Waudby-Smith et al. (2021).

export const alpha = 0.05;
/** The bound is tightest for differences of about this share of the mean. */
const usualLift = 0.25;
/** Below this the formula grows without limit, and a bound of over four standard errors is wide enough. */
const leastEvidence = 0.5;

/**
 * How many standard errors an estimate may ever stray, except with the chance `risk`. The paper's
 * nρ² is here the squared lift over the estimate's variance, so that rare conversions and common
 * clicks each get the ρ that suits them.
 */
export function spreadOf(mean: number, variance: number, risk: number): number {
  const evidence =
    variance > 0 ? Math.max(leastEvidence, (usualLift * mean) ** 2 / variance) : leastEvidence;
  return Math.sqrt((1 + 1 / evidence) * Math.log((1 + evidence) / risk ** 2));
}
