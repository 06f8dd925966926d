/** A bound on a group: what its items weigh in all. */
export type Limit<T> = [most: number, weigh: (item: T) => number];

/** Cuts a list into runs that each keep within every limit. An item that is over one by itself goes alone. */
export function pack<T>(items: T[], ...limits: Limit<T>[]): T[][] {
  const groups: T[][] = [];
  let totals: number[] = [];
  for (const item of items) {
    const weights = limits.map(([, weigh]) => weigh(item));
    const joined = weights.map((weight, index) => weight + (totals[index] ?? 0));
    const last = groups.at(-1);
    const fits = last && limits.every(([most], index) => (joined[index] as number) <= most);
    if (fits) last.push(item);
    else groups.push([item]);
    totals = fits ? joined : weights;
  }
  return groups;
}

export const jsonBytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
