const HTTP_STATUS = {
  invalid: 400,
  usage: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  throttled: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type RefusalCode = keyof typeof HTTP_STATUS;

/** A failure whose message names its cause and is shown as it is, with no stack trace. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }

  get httpStatus() {
    return HTTP_STATUS[this.code];
  }

  get exitStatus() {
    return this.code === "usage" ? 2 : 1;
  }

  /** Whether the same call may succeed later. */
  get passing() {
    return this.httpStatus >= 429;
  }

  static fromHttp(status: number, message: string) {
    const known = Object.entries(HTTP_STATUS).find(([, value]) => value === status)?.[0] as RefusalCode | undefined;
    return new Refusal(known ?? (status >= 500 ? "unavailable" : "invalid"), message);
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
