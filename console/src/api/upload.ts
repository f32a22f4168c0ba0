// Sends a file to POST /import/KIND, and follows its answer in JSON Lines.

export type FileKind = "items" | "events" | "users";

export interface ImportReport {
  columns: { column: string; target?: string; type?: string; note?: string }[];
  system?: string;
  eventType?: string;
  notes: string[];
  summary: {
    count: number;
    changed: number;
    variants?: number;
    forUnknownItems?: number;
    withoutUser?: number;
    withoutItem?: number;
    undone?: number;
    takenBack?: number;
    unlisted?: number;
    lacking?: { items: number; variants: number };
    leftOutBefore?: number;
    corrected?: number;
    returns?: number;
    inGuestOrders?: number;
    unknownTypes?: { type: string; count: number }[];
  };
  badRows: RowList;
  disagreements?: RowList;
}

export interface RowList {
  count: number;
  listed: { line: number; message: string; excerpt?: string }[];
}

export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export interface Upload {
  key: string;
  kind: FileKind | "any";
  file: File;
  /** The import's flags. Empty ones are left out. */
  options: Record<string, string>;
  onNews(news: { progress: Progress } | { kind: FileKind }): void;
}

export async function upload({ key, kind, file, options, onNews }: Upload): Promise<ImportReport> {
  const query = new URLSearchParams(
    Object.entries({ ...options, name: file.name }).filter(([, value]) => value),
  );
  const response = await fetch(`../import/${kind}?${query}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/octet-stream" },
    body: file,
  });
  if (!response.ok || !response.body) {
    const answer = await response.json().catch(() => undefined);
    throw new Error(
      answer?.errors?.[0].message ??
        `The server answered with status ${response.status}. Try again.`,
    );
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read();
    if (value === undefined)
      throw new Error(
        "The connection ended early. Upload the file again: rows that are stored already change nothing.",
      );
    const lines = (rest + value).split("\n");
    rest = lines.pop() as string;
    for (const line of lines) {
      const news: { progress?: Progress; kind?: FileKind; report?: ImportReport; error?: string } =
        JSON.parse(line);
      if (news.error) throw new Error(news.error);
      if (news.report) return news.report;
      if (news.progress) onNews({ progress: news.progress });
      if (news.kind) onNews({ kind: news.kind });
    }
  }
}
