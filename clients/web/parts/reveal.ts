/** Scrolls to a view's result when it starts outside the window, as it does below the form on a phone. */
export function revealResult(): void {
  const result = document.querySelector(".result");
  const top = result?.getBoundingClientRect().top ?? 0;
  if (top < 0 || top > innerHeight / 2) result?.scrollIntoView();
}
