/** Scrolls a wide picture sideways, to centre the element that the first matching selector finds. */
export function centre(frame: HTMLElement | null, ...selectors: string[]): void {
  const part = selectors.map((selector) => frame?.querySelector(selector)).find(Boolean);
  if (!frame || !part) return;
  const [inner, outer] = [part.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, 0);
}
