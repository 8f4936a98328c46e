// Where the window stands when the reader comes to a view.

import { useLayoutEffect } from "preact/hooks";

type Left = { readonly top: number; readonly link: string | undefined };

/** By the address that was left. */
const left = new Map<string, Left>();

// The browser would restore a place before the view has its data.
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL }) => left.set(oldURL, { top: scrollY, link: focusedLink() }), true);

function focusedLink(): string | undefined {
  return document.querySelector<HTMLAnchorElement>("main a:focus")?.href;
}

/** It stands before a view, so that the view can scroll on from the top. */
export function ToTop() {
  useLayoutEffect(() => scrollTo(0, 0), []);
  return null;
}

/** It stands after a view's data, and takes a reader who has been there back to the same place and link. */
export function Return() {
  useLayoutEffect(() => {
    const place = left.get(location.href);
    if (!place) return;
    left.delete(location.href);
    const links = [...document.querySelectorAll<HTMLAnchorElement>("main a")];
    links.find(({ href }) => href === place.link)?.focus({ preventScroll: true });
    // A plot gets its height after it is made.
    requestAnimationFrame(() => scrollTo(0, place.top));
  }, []);
  return null;
}
