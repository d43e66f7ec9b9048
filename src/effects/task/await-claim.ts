import ms from 'ms';
import { FaultError } from '../../system/errors.js';
import type { Effect } from '../runtime.js';
import { sleepUntil } from './sleep.js';

const OFFER_MS = ms('24h');

export const awaitClaim: Effect<'task'> = async ({ context, signal }) => {
  await sleepUntil(context.attempt.offeredAt + OFFER_MS, signal);
  throw new FaultError('unclaimed', 'No worker claimed the task within 24 hours. Start one, then retry.');
};
