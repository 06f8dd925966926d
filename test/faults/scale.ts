/** `XTA_FAULTS=short` runs the same checks on less. */
export const sized = <T>(full: T, short: T) => (process.env.XTA_FAULTS === "short" ? short : full);
