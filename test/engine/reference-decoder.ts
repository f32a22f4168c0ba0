// Beam search as anyone would first write it: nested maps and a loop. The graph must agree with it.

/**
 * `items` are [item, codes] pairs, and `logProbs(prefix)` gives the next code's. Among equal
 * scores, the earlier beam and then the lower code wins.
 */
export async function referenceDecode({ items, logProbs, beamWidth, levelWeights }) {
  const newNode = () => ({ children: new Map(), items: [] });
  const root = newNode();
  for (const [item, codes] of items) {
    let node = root;
    for (const code of codes) {
      if (!node.children.has(code)) node.children.set(code, newNode());
      node = node.children.get(code);
    }
    node.items.push(item);
  }

  let beams = [{ node: root, prefix: [], score: 0 }];
  for (const weight of levelWeights) {
    const candidates = [];
    for (const { node, prefix, score } of beams) {
      const next = await logProbs(prefix);
      for (const [code, child] of [...node.children].sort(([a], [b]) => a - b)) {
        const sum = Math.fround(score + Math.fround(next[code] * weight));
        candidates.push({ node: child, prefix: [...prefix, code], score: sum });
      }
    }
    beams = candidates.sort((a, b) => b.score - a.score).slice(0, beamWidth);
  }
  return beams.flatMap(({ node, score }) => node.items.map((item) => ({ item, score })));
}
