import type { RetryRequest } from '../../operations/rerun.js';
import type { SetupOptions } from '../../store/blobs.js';
import { usageError } from './command.js';

interface RetryFlags extends SetupOptions {
  'append-spec'?: string;
  'replace-spec'?: string;
  'fresh-start': boolean;
  force: boolean;
}

export function retryRequest(typed: string | undefined, flags: RetryFlags): RetryRequest {
  const { mode, delivery, model, force, 'replace-spec': replaceSpec, 'fresh-start': freshStart } = flags;
  const guidance = [typed, flags['append-spec']].filter((text) => text !== undefined);
  if (replaceSpec !== undefined && guidance.length > 0)
    throw usageError('--replace-spec cannot go with guidance or --append-spec.', 'Put the guidance into the new spec.');
  return {
    mode,
    delivery,
    model,
    force,
    freshStart,
    replaceSpec,
    guidance: guidance.length > 0 ? guidance.join('\n\n') : undefined,
  };
}
