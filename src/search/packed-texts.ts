// One text per item, as UTF-8 outside the JavaScript heap, where it costs its bytes and eight more
// and the garbage collector never visits it.

// A page takes back the space of its replaced texts by itself, so no write waits for the others.
const pageBits = 8;
const pageMask = (1 << pageBits) - 1;
// Decoding one text takes about as long as decoding this much more of its page.
const bytesPerDecoding = 1024;

interface Page {
  bytes: Buffer;
  /** [slot, 2]: the start, and the length in bytes, which is negative unless the text is ASCII. */
  spans: Int32Array;
  end: number;
  liveBytes: number;
}

export class PackedTexts {
  private readonly pages: Page[] = [];

  /** The item must have a text, here and in every other reading method. */
  get(item: number): string {
    const { bytes, spans } = this.pages[item >>> pageBits];
    const at = 2 * (item & pageMask);
    return bytes.toString("utf8", spans[at], spans[at] + Math.abs(spans[at + 1]));
  }

  equals(item: number, text: string): boolean {
    const { bytes, spans } = this.pages[item >>> pageBits];
    const start = spans[2 * (item & pageMask)];
    const length = spans[2 * (item & pageMask) + 1];
    if (length < 0) return this.get(item) === text;
    if (length !== text.length) return false;
    for (let at = 0; at < length; at++) if (bytes[start + at] !== text.charCodeAt(at)) return false;
    return true;
  }

  startsWith(item: number, first: Uint8Array): boolean {
    const { bytes, spans } = this.pages[item >>> pageBits];
    const start = spans[2 * (item & pageMask)];
    if (Math.abs(spans[2 * (item & pageMask) + 1]) < first.length) return false;
    for (let at = 0; at < first.length; at++) if (bytes[start + at] !== first[at]) return false;
    return true;
  }

  /** Whether one of an ASCII text's groups of four characters passes, as a little-endian number. */
  someGroup(item: number, passes: (group: number) => boolean): boolean {
    const { bytes, spans } = this.pages[item >>> pageBits];
    const start = spans[2 * (item & pageMask)];
    const end = start + spans[2 * (item & pageMask) + 1];
    for (let at = start; at < end; at += 4) {
      const group =
        bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
      if (passes(group)) return true;
    }
    return false;
  }

  /**
   * A faster `get` for items that come in order, good until the next write. Its texts are slices
   * that keep a copy of their page alive, so they are not to be stored.
   */
  reader(): (item: number) => string {
    let current: Page | undefined;
    let reads = 0;
    let whole: string | undefined;
    return (item) => {
      const page = this.pages[item >>> pageBits];
      if (page !== current) [current, reads, whole] = [page, 0, undefined];
      const start = page.spans[2 * (item & pageMask)];
      const length = page.spans[2 * (item & pageMask) + 1];
      if (length < 0 || reads++ * bytesPerDecoding < page.end) return this.get(item);
      whole ??= page.bytes.toString("latin1", 0, page.end);
      return whole.slice(start, start + length);
    };
  }

  /** The item must have no text. */
  add(item: number, text: string): void {
    const page = this.pages[item >>> pageBits] ?? this.open(item >>> pageBits);
    const length = Buffer.byteLength(text);
    if (page.end + length > page.bytes.length) {
      const growth = page === this.pages.at(-1) ? 2 : 1.125;
      repack(page, Math.ceil((page.liveBytes + length) * growth));
    }
    page.bytes.write(text, page.end);
    page.spans[2 * (item & pageMask)] = page.end;
    page.spans[2 * (item & pageMask) + 1] = length === text.length ? length : -length;
    page.end += length;
    page.liveBytes += length;
  }

  remove(item: number): void {
    const page = this.pages[item >>> pageBits];
    const at = 2 * (item & pageMask);
    const length = Math.abs(page.spans[at + 1]);
    if (length > 0 && page.spans[at] + length === page.end) page.end -= length;
    page.liveBytes -= length;
    page.spans[at + 1] = 0;
    if (4 * page.liveBytes < page.bytes.length) repack(page, page.liveBytes);
  }

  /** A new last page takes over the roomy buffer of the one before, so loading leaves no garbage. */
  private open(number: number): Page {
    const last = number >= this.pages.length ? this.pages.at(-1) : undefined;
    const bytes = last?.bytes ?? Buffer.alloc(0);
    if (last) repack(last, last.liveBytes);
    this.pages[number] = { bytes, spans: new Int32Array(2 << pageBits), end: 0, liveBytes: 0 };
    return this.pages[number];
  }
}

function repack(page: Page, capacity: number): void {
  const { bytes, spans } = page;
  // Zeroed, since a checkpoint stores the room at its end too.
  page.bytes = Buffer.alloc(capacity);
  if (page.end === page.liveBytes) {
    bytes.copy(page.bytes, 0, 0, page.end);
    return;
  }
  page.end = 0;
  for (let at = 0; at < spans.length; at += 2) {
    const [start, length] = [spans[at], Math.abs(spans[at + 1])];
    spans[at] = page.end;
    if (length > 0) page.end += bytes.copy(page.bytes, page.end, start, start + length);
  }
}
