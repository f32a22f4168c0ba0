// Pressing a button leaves a field, whose message may then push the button from under the pointer.
// The browser would take that for no click at all.

const stillPixels = 8;

export function keepClicksOnButtons(): void {
  let pressed: { button: Element; x: number; y: number } | undefined;
  addEventListener("pointerdown", ({ target, pointerId, x, y }) => {
    const button = (target as Element).closest("button");
    button?.setPointerCapture(pointerId);
    pressed = button ? { button, x, y } : undefined;
  });
  // Moving away still takes a press back.
  addEventListener("pointermove", ({ pointerId, x, y }) => {
    if (!pressed || Math.hypot(x - pressed.x, y - pressed.y) <= stillPixels) return;
    if (pressed.button.hasPointerCapture(pointerId))
      pressed.button.releasePointerCapture(pointerId);
    pressed = undefined;
  });
}
