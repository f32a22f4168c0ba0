// When the control with the focus leaves the page, as with its row, a browser sends the keyboard back
// to the top. This gives the focus to the nearest part that is left.

export function keepFocusOnPage(): void {
  let around: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    around = event.composedPath().filter((part) => part instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body || around[0]?.isConnected !== false) return;
    const nearest = around.find((part) => part.isConnected && part.closest("main"));
    if (!nearest) return;
    if (!nearest.hasAttribute("tabindex")) nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
