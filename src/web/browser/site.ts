import { useEffect, useState } from 'preact/hooks';
import { useLive, type Feed } from './use-live.js';

const token = new URLSearchParams(location.search).get('token') ?? '';

/** One of the server's views, kept current. The page stops asking when it has one that `isFinal`. */
export function useView<View>(
  name: string,
  parameters: Record<string, string> = {},
  isFinal?: (view: View) => boolean,
): Feed<View> {
  return useLive<View>(`/api/${name}?${new URLSearchParams(parameters)}`, { token, isFinal });
}

/** The address of a page. It is all in the fragment, so that following a link keeps the token in the query. */
export const to = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;

function partsOf(hash: string): string[] {
  try {
    return hash.split('/').slice(1).map(decodeURIComponent);
  } catch {
    return [hash];
  }
}

export function useAddress(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return partsOf(hash);
}

export function useTitle(title: string | undefined): void {
  useEffect(() => void (document.title = title ? `${title} · Signalbox` : 'Signalbox'), [title]);
}
