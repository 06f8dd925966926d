/** The SDK would wait minutes on a silent connection, which is longer than any function lives. */
export const CLIENT = { maxAttempts: 4, requestHandler: { socketTimeout: 5000 } };

/** Makes a value on first use. Most invocations need only DynamoDB, and need not load the other clients. */
export function lazy<T>(make: () => T) {
  let value: T | undefined;
  return () => (value ??= make());
}

/** For `catch`: takes one of AWS's errors as a success. */
export const unless = (name: string) => (error: Error) => {
  if (error.name !== name) throw error;
};

/** `Promise.all`, but it waits for them all: Lambda freezes whatever is still going when a handler ends. */
export async function finishAll(work: Promise<unknown>[]) {
  await Promise.allSettled(work);
  await Promise.all(work);
}
