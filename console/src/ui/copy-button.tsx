import { Copy } from "lucide-react";
import { type ReactNode, useState } from "react";

export function CopyButton({ text }: { text: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  // Not navigator.clipboard, which a page without TLS lacks.
  function copy(): void {
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    setCopied(document.execCommand("copy"));
    document.removeEventListener("copy", fill);
  }
  return (
    <button type="button" onClick={copy}>
      <Copy /> <span aria-live="polite">{isCopied ? "Copied" : "Copy"}</span>
    </button>
  );
}
