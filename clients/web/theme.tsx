import { Kept, useKept } from "./kept.js";

type Theme = "light" | "dark";

const THEME_KEY = "zerogym.theme";
const system = matchMedia("(prefers-color-scheme: dark)");

/** The visitor's choice, or else the system's. */
export const theme = new Kept<Theme>("light");

function apply(): void {
  const chosen = localStorage.getItem(THEME_KEY);
  const dark = chosen ? chosen === "dark" : system.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  theme.set(dark ? "dark" : "light");
}

apply();
system.addEventListener("change", apply);

const SUN =
  "M12 8a4 4 0 100 8 4 4 0 000-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5L19 19M5 19l1.5-1.5M17.5 6.5L19 5";
const MOON = "M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z";

export function ThemeSwitch() {
  const other = useKept(theme) === "dark" ? "light" : "dark";
  const choose = (): void => {
    // Choosing what the system has goes back to following the system.
    if ((other === "dark") === system.matches) localStorage.removeItem(THEME_KEY);
    else localStorage.setItem(THEME_KEY, other);
    apply();
  };
  return (
    <button
      type="button"
      class="icon"
      onClick={choose}
      aria-label={`Use the ${other} theme`}
      title={`Use the ${other} theme`}
    >
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d={other === "light" ? SUN : MOON} />
      </svg>
    </button>
  );
}
