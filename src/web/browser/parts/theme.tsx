import type { JSX } from 'preact';

const { dataset } = document.documentElement;
const chosen = localStorage.getItem('theme');
if (chosen) dataset.theme = chosen;

function toggle(): void {
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', dataset.theme);
}

/** The page follows the system's theme until this is pressed. */
export function ThemeButton(): JSX.Element {
  return (
    <button class="theme" onClick={toggle} title="Light or dark" aria-label="Switch between light and dark">
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.2" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 2a6 6 0 010 12z" fill="currentColor" />
      </svg>
    </button>
  );
}
