// Who makes a change to a set or a placement.

export interface Author {
  /** The key's name. */
  name: string | null;
  keyId: string | null;
  /** Throws unless they may change a set that bears on every list, or else one that does not. */
  checkSetAccess(bearsOnAll: boolean): void;
}

/** Whoever can open the database can do anything to it. */
export const commandLine: Author = { name: null, keyId: null, checkSetAccess(): void {} };
