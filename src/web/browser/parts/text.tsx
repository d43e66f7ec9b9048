import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_END = 24;

export function Text({ label, children }: { label: string; children: string }): JSX.Element {
  return (
    <pre class="text" tabIndex={0} aria-label={label}>
      {children}
    </pre>
  );
}

/** Output that grows. It keeps its end in sight, unless the reader has scrolled back. */
export function Log({ label, children }: { label: string; children: string }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => void (atEnd.current && box.current?.scrollTo(0, box.current.scrollHeight)), [children]);
  const onScroll = (): void => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    atEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END;
  };
  return (
    <pre class="text" tabIndex={0} aria-label={label} ref={box} onScroll={onScroll}>
      {children || 'No output yet.'}
    </pre>
  );
}

const LOOKS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', d: 'file' };

export function Diff({ children }: { children: string }): JSX.Element {
  let inHunk = false;
  const lines = children.split(/(?<=\n)/).map((line, index) => {
    inHunk = line.startsWith('@@') || (inHunk && !line.startsWith('diff '));
    const look = inHunk || line.startsWith('diff ') ? LOOKS[line.charAt(0)] : 'soft';
    return (
      <span key={index} class={look}>
        {line}
      </span>
    );
  });
  return (
    <pre class="text diff" tabIndex={0} aria-label="Diff">
      {lines}
    </pre>
  );
}
