// The runtime's Node binding cannot keep an input on a CUDA device, so each run would copy its trie
// there. A large trie that stays in use therefore gets a session of its own, which holds it.

import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Session } from "../tensor/session.js";
import { type Trie, trieBytes } from "./trie.js";

/** A smaller trie costs no more to send than a request's own inputs. */
const leastBytes = 16_384;
/** Compiling takes about as long as this many copies, and a trie that is soon replaced is not worth it. */
export const usesBeforeCompiling = 32;
/** Each session has its own copy of the model's weights. */
const mostSessions = 4;

interface Resident {
  compiled: Promise<void>;
  session?: Session;
}

export class ResidentTries {
  private readonly uses = new WeakMap<Trie, number>();
  private readonly releases = new Set<Promise<void>>();
  private readonly residents = new LRUCache<Trie, Resident>({
    max: mostSessions,
    dispose: (resident, trie): void => {
      this.uses.delete(trie);
      const releasing = resident.compiled.then(() => resident.session?.release());
      this.releases.add(releasing);
      void releasing.finally(() => this.releases.delete(releasing));
    },
  });

  constructor(private readonly compileWith: (trie: Trie) => Promise<Session>) {}

  /** Counts a use. Undefined until the trie's session is ready, which no search waits for. */
  sessionFor(trie: Trie): Session | undefined {
    const known = this.residents.get(trie);
    if (known || trieBytes(trie) < leastBytes) return known?.session;
    const uses = (this.uses.get(trie) ?? 0) + 1;
    this.uses.set(trie, uses);
    if (uses < usesBeforeCompiling) return undefined;
    const resident: Resident = {
      compiled: setImmediate(trie)
        .then(this.compileWith)
        .then(
          (session) => {
            resident.session = session;
          },
          // A device with no room for it goes on being sent the trie.
          () => {},
        ),
    };
    this.residents.set(trie, resident);
    return undefined;
  }

  /** Waits for those that are being compiled: ending the thread meanwhile would abort the process. */
  async release(): Promise<void> {
    this.residents.clear();
    await Promise.all(this.releases);
  }
}
