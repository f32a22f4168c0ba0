// The file that is being uploaded. It is held outside its page, since an import goes on while another page is open.

import { create } from "zustand";
import { messageOf } from "../api/client";
import { type FileKind, type ImportReport, type Progress, upload } from "../api/upload";

interface UploadState {
  file?: File;
  /** As chosen, or else as the server found it. */
  kind?: FileKind;
  isKindChosen?: boolean;
  options: Record<string, string>;
  progress?: Progress;
  outcome?: { error: string } | { report: ImportReport; isDryRun: boolean };
}

export const useUpload = create<UploadState>(() => ({ options: {} }));

export async function sendFile(key: string, isDryRun: boolean): Promise<void> {
  const { file, kind, isKindChosen, options, progress } = useUpload.getState();
  if (!file || progress) return;
  useUpload.setState({ outcome: undefined, progress: { stage: "Uploading", done: 0, total: 0 } });
  try {
    // A browser refuses to read a file that has changed since it was chosen.
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
      });
    const report = await upload({
      key,
      kind: kind && (isKindChosen || !isDryRun) ? kind : "any",
      file,
      options: { ...options, dryRun: String(isDryRun), allRows: "true" },
      onNews: (news) => useUpload.setState(news),
    });
    useUpload.setState({ progress: undefined, outcome: { report, isDryRun } });
  } catch (error) {
    useUpload.setState({ progress: undefined, outcome: { error: messageOf(error) } });
  }
}
