import type { JSX } from 'preact';
import type { JobSummary } from '../../../operations/views/job.js';
import { spoken } from './status.js';
import { Text } from './text.js';

/** Why something stopped or did not land, if it did. */
export function HaltNotice({ halt, delivery }: Pick<JobSummary, 'halt' | 'delivery'>): JSX.Element | null {
  if (halt) {
    return (
      <div class={`notice ${halt.halt_type === 'escalate' ? 'warn' : 'bad'}`}>
        <strong>Halted: {spoken(halt.reason)}</strong>
        <p>{halt.hint}</p>
        {halt.stack && <Text label="Stack">{halt.stack}</Text>}
      </div>
    );
  }
  if (!delivery.detail && delivery.pending_review.length === 0) return null;
  return (
    <div class="notice warn">
      <strong>{delivery.detail ? 'It did not land' : 'A person must review it before it lands'}</strong>
      <p>{delivery.detail ?? delivery.pending_review.join('\n')}</p>
    </div>
  );
}
