import { haltFor, interruptions, named, taskSetup } from '../setup.js';

const landed = [
  { guard: 'landedEmpty', target: '#task.done.already_satisfied', actions: 'takeLanding' },
  { guard: 'landedOnBase', target: '#task.done.merged', actions: 'takeLanding' },
  { target: '#task.done.kept', actions: 'takeLanding' },
] as const;

export const delivering = taskSetup.createStateConfig({
  description: 'The work has passed and goes where the protocol, or a person who lands it, sends it.',
  initial: 'choosing',
  states: {
    choosing: {
      description: 'Picks the way of delivery. Unchecked or unsigned work is kept off the base.',
      always: [
        { guard: 'inCheckout', target: '#task.done.in_checkout' },
        { guard: 'needsReview', ...haltFor('review_of_work') },
        { guard: 'hasTrain', target: 'onTrain' },
        { guard: named('deliveryIs', 'branch'), target: '#task.done.kept' },
        { target: 'publishing' },
      ],
    },
    onTrain: {
      description: "The target's train tests the merged result and lands it.",
      tags: 'onTargetTrain',
      entry: 'board',
      on: {
        landed,
        bounced: { target: 'bounced', actions: 'takeBounce' },
        cancel: 'withdrawing',
        fault: interruptions.fault,
      },
    },
    withdrawing: {
      description: 'Cancelled on the train. If the target is already moving, the work lands all the same.',
      tags: 'onTargetTrain',
      entry: 'leaveTrain',
      on: {
        withdrawn: '#task.stopping',
        bounced: { target: '#task.stopping', actions: 'takeBounce' },
        landed,
        fault: interruptions.fault,
      },
    },
    publishing: {
      description: 'Pushes the branch, and opens a pull request if asked.',
      meta: { effect: 'publish' },
      on: {
        published: [
          { guard: named('deliveryIs', 'push'), target: '#task.done.pushed', actions: 'takeUrl' },
          { target: '#task.done.pull_request', actions: 'takeUrl' },
        ],
        bounced: { target: 'bounced', actions: 'takeBounce' },
        ...interruptions,
      },
    },
    bounced: {
      description: 'It did not land. A conflict or a red combination goes back to the coder, a few times.',
      always: [{ guard: 'mayRework', target: '#task.pending', actions: 'rework' }, { target: '#task.unmerged' }],
    },
  },
});
