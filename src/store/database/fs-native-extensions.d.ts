// Version 1.6 has its own types, but crashes Node 20 on import, so 1.5 is pinned.
declare module "fs-native-extensions" {
  /** Takes an exclusive lock on the open file, or answers false at once. */
  export function tryLock(descriptor: number): boolean;
}
