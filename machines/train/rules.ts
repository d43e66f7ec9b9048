import { tell, type Message } from '../messages.js';
import type { Update } from '../naming.js';
import type { Candidate, Member, TrainContext, TrainNews } from './context.js';

type TrainUpdate = Update<Partial<TrainContext>>;

const inform = (member: Member, news: TrainNews): Message => tell(member.kind, member.id, news);

const EMPTY = { batch: [], candidate: null, setback: null, leaving: [] };

export function depart({ suspects, waiting }: TrainContext): Partial<TrainContext> {
  const [suspect, ...rest] = suspects;
  if (suspect) return { ...EMPTY, batch: suspect, suspects: rest };
  const [first] = waiting;
  // A rebuild replaces the tip that others would be stacked on, so it goes alone.
  const together = (member: Member): boolean =>
    member === first || (member.rules === first?.rules && member.replay !== 'rebuild' && first.replay !== 'rebuild');
  return { ...EMPTY, batch: waiting.filter(together), waiting: waiting.filter((member) => !together(member)) };
}

export function withdraw({ waiting, suspects }: TrainContext, id: string): TrainUpdate {
  const others = (members: Member[]): Member[] => members.filter((member) => member.id !== id);
  const leaver = [...waiting, ...suspects.flat()].filter((member) => member.id === id);
  return {
    set: { waiting: others(waiting), suspects: suspects.map(others).filter((group) => group.length > 0) },
    say: leaver.map((member) => inform(member, { type: 'withdrawn' })),
  };
}

function conflictDetail({ replay, base }: Member, target: string, files: string): string {
  if (replay !== 'rebuild') return `It conflicts with ${target} in ${files}.`;
  const remedy = `Merge ${base} into ${target} by hand, or put back any deleted task that they build on.`;
  return `The tasks' commits cannot be replayed on ${base}: they conflict in ${files}. ${remedy}`;
}

export function place(train: TrainContext, candidate: Candidate): TrainUpdate {
  const placements = new Map(candidate.placements.map((placement) => [placement.id, placement]));
  const batch: Member[] = [];
  const deferred: Member[] = [];
  const say: Message[] = [];
  for (const member of train.batch) {
    const placement = placements.get(member.id);
    if (!placement || placement.as === 'deferred') deferred.push(member);
    else if (placement.as !== 'conflict') batch.push(member);
    else {
      const { files } = placement;
      const detail = conflictDetail(member, train.target, files.slice(0, 20).join(', '));
      say.push(inform(member, { type: 'bounced', bounce: { outcome: 'merge_conflict_escalated', detail, files } }));
    }
  }
  return { set: { batch, candidate, waiting: [...deferred, ...train.waiting] }, say };
}

/** Puts groups back at the front, without the members that were cancelled meanwhile. */
function requeue(train: TrainContext, groups: Member[][]): TrainUpdate {
  const stays = (member: Member): boolean => !train.leaving.includes(member.id);
  const kept = groups.map((group) => group.filter(stays)).filter((group) => group.length > 0);
  return {
    set: { ...EMPTY, suspects: [...kept, ...train.suspects] },
    say: train.batch.filter((member) => !stays(member)).map((member) => inform(member, { type: 'withdrawn' })),
  };
}

export function restart(train: TrainContext): TrainUpdate {
  return requeue(train, [train.batch]);
}

export function bisect(train: TrainContext): TrainUpdate {
  const { batch, setback } = train;
  const half = Math.ceil(batch.length / 2);
  if (batch.length > 1 || !setback) return requeue(train, [batch.slice(0, half), batch.slice(half)]);
  const news: TrainNews = 'fault' in setback ? { type: 'fault', ...setback } : { type: 'bounced', ...setback };
  return { set: { ...EMPTY, restarts: 0 }, say: batch.map((member) => inform(member, news)) };
}

export function settle({ batch, candidate, target }: TrainContext): TrainUpdate {
  const placements = new Map(candidate?.placements.map((placement) => [placement.id, placement]));
  const say = batch.flatMap((member) => {
    const placement = placements.get(member.id);
    if (!placement || !('commit' in placement)) return [];
    const landing = {
      branch: target,
      commit: placement.commit,
      empty: placement.as === 'empty',
      onBase: member.base === target,
      ...(placement.replayed && { replayed: placement.replayed }),
    };
    return [inform(member, { type: 'landed', landing })];
  });
  return { set: { ...EMPTY, restarts: 0 }, say };
}
