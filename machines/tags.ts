/** What the rest of Signalbox may ask of a state, and what each answer means. */
export const TAGS = {
  resting: 'Nothing runs until something is asked of it.',
  stopped: 'It needs someone, because something went wrong.',
  kept: 'It needs someone only to land it.',
  escalated: "Only a person's decision moves it on.",
  reviewable: "It ended short of a commit on the base, and may still need a person's review.",
  bounced: 'The work passed, and its delivery failed.',
  slot: "It holds a coder's slot, or waits for one.",
  beforeAttempt: "It may still get an attempt without anybody's move.",
  onTargetTrain: "It waits for news from its target's train.",
  onBaseTrain: "It waits for news from the base's train.",
  pending: 'A plan counts it as pending.',
  completed: 'A plan counts it as completed.',
  blocked: 'A plan counts it as blocked.',
  errored: 'A plan counts it as errored.',
  unmerged: 'A plan counts it as unmerged.',
};

export type Tag = keyof typeof TAGS;
