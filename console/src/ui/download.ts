/** With the mark by which Excel knows UTF-8. */
export function saveCsv(fileName: string, text: string): void {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob(["\uFEFF", text], { type: "text/csv" }));
  link.click();
  URL.revokeObjectURL(link.href);
}
