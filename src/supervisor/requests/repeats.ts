// A request that is sent again, by a client's choice or after a crash, gets its first answer.
import * as z from 'zod/mini';
import type { Caller } from '../../submission/caller.js';
import { digest } from '../../system/digest.js';
import { Refusal } from '../../system/errors.js';
import type { Runtime } from '../runtime.js';

type Repeatable = Pick<Caller, 'idempotency'>;

const ANSWERED = { schema: z.object({ asked: z.string(), answer: z.unknown() }) };

const keyFile = ({ idempotency }: Repeatable): string => `keys/${digest(idempotency.key)}`;

/** The answer that this request has already had, if it is a repeat. */
export function earlierAnswer<Answer>({ engine }: Runtime, name: string, caller: Repeatable): Answer | null {
  const earlier = engine.store.file(keyFile(caller), ANSWERED);
  if (!earlier) return null;
  if (earlier.asked === `${name} ${caller.idempotency.asked}`) return earlier.answer as Answer;
  throw new Refusal(
    'idempotency_conflict',
    'This idempotency key was used for a different request.',
    'Use a new key for new work.',
  );
}

/** Call it in the same turn as the steps that it answers for, so that both are saved or neither. */
export function keepAnswer({ engine }: Runtime, name: string, caller: Repeatable, answer: unknown): void {
  engine.store.putFile(keyFile(caller), JSON.stringify({ asked: `${name} ${caller.idempotency.asked}`, answer }));
}
