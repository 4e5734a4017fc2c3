/** Thrown for a valid request that needs something which this port lacks. */
export class Unsupported extends Error {}
