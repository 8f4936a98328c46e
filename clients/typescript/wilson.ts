export const Z_95 = 1.959964;

/** Wilson's 95% interval for a rate that was seen in `trials` trials. It stays honest at a rate of 0 or 1. */
export function wilson(rate: number, trials: number): { readonly low: number; readonly high: number } {
  const weight = Z_95 ** 2 / trials;
  const centre = (rate + weight / 2) / (1 + weight);
  const reach = Math.sqrt(weight * (rate * (1 - rate) + weight / 4)) / (1 + weight);
  return {
    low: Math.max(0, Math.min(rate, centre - reach)),
    high: Math.min(1, Math.max(rate, centre + reach)),
  };
}
