import type { JSX } from 'preact';
import type { Damaged } from '../../../operations/views/parts.js';
import type { Feed, ServerError } from '../use-live.js';

export function Trouble({ message, hint }: Omit<ServerError, 'code'>): JSX.Element {
  return (
    <div class="notice bad" role="alert">
      <strong>{message}</strong>
      <p>{hint}</p>
    </div>
  );
}

export function DamagedRecords({ records }: { records: Damaged }): JSX.Element {
  return (
    <>
      {records.map(({ id, message, hint }) => (
        <Trouble key={id} message={message} hint={hint} />
      ))}
    </>
  );
}

/** Says what keeps a view from being current, if anything does. */
export function FeedNotice({ view, problem, offline }: Feed<unknown>): JSX.Element | null {
  if (offline) {
    return (
      <div class="notice warn" role="alert">
        <strong>The server does not answer.</strong>
        <p>What you see may be out of date. This page keeps trying.</p>
      </div>
    );
  }
  if (problem) return <Trouble {...problem} />;
  return view === null ? <p class="soft loading">Loading…</p> : null;
}
