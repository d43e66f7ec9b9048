import { KEY_LABEL, LIKELY_SECRETS, TOKEN_PATTERN } from './secrets.js';
import { escapeRegExp } from './text.js';

const MASK = '[redacted]';
const SHORTEST_SECRET = 6;
// In JSON or coloured output a token may follow the letter that ends an escape, where there is no word boundary.
const TOKEN = new RegExp(TOKEN_PATTERN.replaceAll('\\b(', '(?<=^|\\W|\\\\[nrt]|\\dm)('), 'g');
const KEY_MARKER = new RegExp(`(-----(?:BEGIN|END) ${KEY_LABEL})`);

/**
 * Hides the given values and whatever looks like a secret. Feed it a whole text or whole lines.
 * It remembers being inside a private key, so each stream needs its own.
 */
export function createRedactor(values: string[]): (text: string) => string {
  const forms = [...new Set(values.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  const known = forms.length > 0 ? new RegExp(forms.map(escapeRegExp).join('|'), 'g') : null;
  const hideKeys = createKeyHider();
  return (text) => {
    const keyless = hideKeys(text);
    const tokenless = (known ? keyless.replace(known, MASK) : keyless).replace(TOKEN, MASK);
    return LIKELY_SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), tokenless);
  };
}

/** The ways in which a value shows up in output. */
function formsOf(value: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const password = URL.canParse(value) ? new URL(value).password : '';
  return [value, password, ...value.split('\n')]
    .map((part) => part.trim())
    .filter((part) => part.length >= SHORTEST_SECRET)
    .flatMap((part) => [part, inJson(part), inJson(inJson(part))]);
}

function createKeyHider(): (text: string) => string {
  let inKey = false;

  function hidePart(part: string): string {
    if (KEY_MARKER.test(part)) inKey = part.startsWith('-----BEGIN');
    else if (!inKey) return part;
    else if (/^[A-Za-z0-9+/=]+$/.test(part.trim())) return part.replace(/\S+/, MASK);
    else if (/[A-Za-z0-9+/]{40}/.test(part)) {
      return part.replace(/\\+[nrt]|[A-Za-z0-9+/=]{8,}|\\+/g, (run) => (run.startsWith('\\') ? run : MASK));
    } else if (/\w\w/.test(part) && !/(?:Proc-Type|DEK-Info|Version|Comment):/.test(part)) inKey = false;
    return part;
  }

  return (text) => {
    if (!inKey && !text.includes('PRIVATE KEY')) return text;
    return text
      .split('\n')
      .map((line) => line.split(KEY_MARKER).map(hidePart).join(''))
      .join('\n');
  };
}
