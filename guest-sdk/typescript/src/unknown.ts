// The exception for an unknown whose value was asked for.

/** What was asked for is not known until the update. It leaves a plain rule undecided. */
export class Unknown extends Error {
  /** Whether one has been thrown in this call. */
  static isMet = false;

  constructor() {
    super("it needs a value that is unknown. Outside a plain rule, compute with `map`");
    Unknown.isMet = true;
  }
}
