import { haltFor, named, taskSetup } from '../setup.js';

/** In each of these states, the first route whose guard holds is taken at once. */
export const resolving = taskSetup.createStateConfig({
  description: 'Decides what follows from an attempt, a judgement or a diagnosis.',
  initial: 'attempt',
  states: {
    attempt: {
      description: 'Only finished work is judged. A usage limit or a lost coder spends no attempt.',
      always: [
        { guard: named('coderEnded', 'finished'), target: '#task.judging' },
        { guard: named('coderEnded', 'unfinished'), target: 'cutOff' },
        { guard: named('coderEnded', 'fault'), ...haltFor('coder_ending') },
        { guard: 'interruptedTooOften', ...haltFor('coder_ending') },
        { guard: named('coderEnded', 'usage_limit'), target: '#task.waiting' },
        { target: '#task.awaitingSlot' },
      ],
    },
    cutOff: {
      description: 'The coder crashed or ran out of time. The next attempt continues its work.',
      always: [
        // A worker may well exit with an error after it has reported a blocker.
        { guard: 'namesBlocker', target: '#task.judging' },
        { guard: 'hasAttemptsLeft', target: '#task.awaitingSlot' },
        haltFor('coder_ending'),
      ],
    },
    judgement: {
      description: 'Work is delivered only if nothing stands against it.',
      always: [
        { guard: 'workerObjects', ...haltFor('receipt') },
        { guard: 'baseIsToBlame', ...haltFor('base_red') },
        { guard: 'noVerdict', ...haltFor('no_verdict') },
        { guard: 'rejected', target: 'rejection' },
        { guard: 'gateChanged', ...haltFor('gate_changed') },
        { guard: 'refusedBefore', ...haltFor('refused_before') },
        { guard: 'nothingChanged', target: 'unchanged' },
        { guard: 'hadStalled', target: '#task.learning', actions: 'verify' },
        { target: '#task.delivering', actions: 'verify' },
      ],
    },
    rejection: {
      description: 'Rejected work goes back to the coder for as long as that can help.',
      always: [
        { guard: 'mayRepair', target: '#task.awaitingSlot' },
        { guard: 'reworkFailed', target: '#task.unmerged', actions: 'restoreVerifiedWork' },
        { guard: 'mayDiagnose', target: '#task.diagnosing' },
        { target: 'givingUp' },
      ],
    },
    diagnosis: {
      description: 'A diagnosis can earn a stalled task one more of its attempts.',
      always: [{ guard: 'codeIsAtFault', target: '#task.awaitingSlot' }, { target: 'givingUp' }],
    },
    givingUp: {
      description: 'Names the reason why rejected work gets no further attempt.',
      always: [
        { guard: 'redWithoutWork', ...haltFor('base_red') },
        { guard: 'stalled', ...haltFor('stalled') },
        { guard: named('goalIs', 'land'), ...haltFor('rejected') },
        haltFor('attempts_exhausted'),
      ],
    },
    unchanged: {
      description: 'With nothing to land, only its criteria can show the task done.',
      always: [
        { guard: 'nothingShowsItDone', target: '#task.done.no_changes' },
        { guard: 'needsSignature', ...haltFor('review_of_target') },
        { target: '#task.done.already_satisfied' },
      ],
    },
  },
});
