import type { Blocker } from '../../machines/schemas.js';
import type { NoticeEvent } from '../config/user.js';
import { clipBytes, foldLines } from './text.js';

export interface Notice {
  event: NoticeEvent;
  project: string;
  job_id: string;
  plan: string | null;
  task_id: string | null;
  title: string;
  outcome: string;
  detail: string | null;
  blockers: Blocker[];
  next_command: string | null;
}

/** A notice, or the trial message that `config notify-test` sends. */
export type NoticeMessage = Omit<Notice, 'event' | 'job_id'> & { event: NoticeEvent | 'test'; job_id: string | null };

/** Fixed ASCII, so it is safe in an HTTP header. */
export const HEADLINES: Record<NoticeMessage['event'], string> = {
  job_finished: 'Signalbox: job finished',
  task_halted: 'Signalbox: task halted',
  authorization_needed: 'Signalbox: authorization needed',
  job_silent: 'Signalbox: job silent',
  test: 'Signalbox: test notification',
};

const NAME_BYTES = 120;
const SENTENCE_BYTES = 300;

/**
 * The message as labelled lines of at most `maxBytes` together (1,500 or more).
 * Blockers and detail get the room that is left, so the ids and the next command are never pushed out.
 */
export function noticeText(message: NoticeMessage, maxBytes: number, escape = (text: string): string => text): string {
  const line = (label: string, value: string | null, bytes: number): string[] =>
    value ? [clipBytes(`${label}: ${escape(foldLines(value))}`, bytes)] : [];

  const facts = [
    ...line('Project', message.project, NAME_BYTES),
    ...line('Title', message.title, SENTENCE_BYTES),
    ...line('Outcome', message.outcome, NAME_BYTES),
    ...line('Plan', message.plan, NAME_BYTES),
    ...line('Task', message.task_id, NAME_BYTES),
    ...line('Job', message.job_id, NAME_BYTES),
  ];
  const next = line('Next', message.next_command, SENTENCE_BYTES);
  const reasons = [
    ...message.blockers.flatMap((blocker) => [
      ...line('Blocked by', blocker.what, SENTENCE_BYTES),
      ...line(`Needed from ${blocker.who_moves}`, blocker.needed, SENTENCE_BYTES),
    ]),
    ...line('Detail', message.detail, maxBytes),
  ];
  const room = maxBytes - Buffer.byteLength([...facts, '', ...next].join('\n'));
  return [...facts, clipBytes(reasons.join('\n'), room), ...next].filter(Boolean).join('\n');
}
