import type { Handler } from './handler.js';

export const cancel: Handler<'cancel'> =
  ({ engine }, { jobId }) =>
  () => {
    // Cancelling twice is no error.
    const { outcome } = engine.existing('job', jobId).document.snapshot.context;
    if (outcome?.status !== 'cancelled') engine.demand('job', jobId, { type: 'cancel' });
    return null;
  };
