import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Move } from '../../../../machines/moves.js';

const SAID_MS = 1500;

export function CopyableCommand({ children }: { children: string }): JSX.Element {
  const [said, say] = useState('');
  const code = useRef<HTMLElement>(null);
  useEffect(() => {
    const timer = said ? setTimeout(() => say(''), SAID_MS) : undefined;
    return () => clearTimeout(timer);
  }, [said]);
  const select = (): void => {
    if (code.current) getSelection()?.selectAllChildren(code.current);
    say('Selected');
  };
  const copy = (): void => void navigator.clipboard.writeText(children).then(() => say('Copied'), select);
  return (
    <div class="command">
      <code ref={code}>{children}</code>
      <button onClick={copy} aria-label={said || `Copy: ${children}`} aria-live="polite">
        {said || 'Copy'}
      </button>
    </div>
  );
}

/** The moves to show a person, with cancel last. It leaves out those that only an MCP tool can make, and waiting. */
export const forPeople = (moves: Move[]): Move[] =>
  moves
    .filter(({ action, command, tool }) => action !== 'wait' && (command ?? !tool))
    .sort((a, b) => Number(a.action === 'cancel') - Number(b.action === 'cancel'));

export function Moves({ moves }: { moves: Move[] }): JSX.Element {
  return (
    <ul class="moves">
      {forPeople(moves).map(({ command, who, why }) => (
        <li key={command ?? why}>
          <p class={command ? 'soft' : ''}>{command ? why : `The ${who} must move: ${why}`}</p>
          {command && <CopyableCommand>{command}</CopyableCommand>}
        </li>
      ))}
    </ul>
  );
}
