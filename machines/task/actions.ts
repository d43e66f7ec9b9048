import { audit, tell } from '../messages.js';
import { namingFor } from '../naming.js';
import { currentJob, NO_ATTEMPT, NO_WORK, withChanges, type TaskChanges, type TaskContext } from './context.js';
import type { TaskEvent } from './events.js';
import { endAttempt, startAttempt, takeCapture, takePartialWork } from './rules/attempts.js';
import { acceptAsIs, acceptSpec, proceed, proceedAsSigned, refuse } from './rules/decisions.js';
import { board, rework, takeBounce, takeRemoval, verify } from './rules/delivery.js';
import { closeExecution, openExecution } from './rules/executions.js';
import { countHalt, HALTS, takeFault, type NamedHalt } from './rules/halts.js';
import { takeJudgement } from './rules/judgement.js';
import { takePreflight, takePrepared, takeSpecVerdict } from './rules/preparation.js';
import { beginRun } from './rules/reruns.js';
import { signReviews } from './rules/reviews.js';
import { takeDiagnosis } from './rules/stall.js';

const { act, take } = namingFor<TaskContext, TaskEvent, TaskChanges>(withChanges);

const beforeTheCoder = {
  beginRun: take(['retry', 'reopen', 'land'], beginRun),
  forgetAttempts: act(() => ({ set: { attempt: NO_ATTEMPT } })),
  forgetWork: act(() => ({ set: { work: NO_WORK } })),
  takePrepared: take('prepared', takePrepared),
  takePreflight: take('preflighted', takePreflight),
  takeSpecVerdict: take('spec.judged', takeSpecVerdict),
  dropWork: act(() => ({ set: { work: { saved: null, conflicts: [], hookRejection: null } } })),
};

const duringAnAttempt = {
  startAttempt: act(startAttempt),
  takeEnding: take('coded', (task, event) => endAttempt(task, event.ending, event.checkpoint, event.receiptRefusal)),
  coderFailed: take('fault', (task, { fault }) => endAttempt(task, { kind: 'fault', fault })),
  interruptCoder: act(() => ({ set: { attempt: { ending: { kind: 'lost' } } } })),
  takeOffer: take('offered', (_, { worktree, at }) => ({ set: { work: { worktree }, attempt: { offeredAt: at } } })),
  openExecution: take('claim', openExecution),
  closeExecution: act(closeExecution),
  takeHandIn: take('hand_in', (task, { checkpoint }) => endAttempt(task, { kind: 'finished' }, checkpoint)),
  takeBack: act((task) => endAttempt(task, { kind: 'lost' })),
  takeCapture: take('captured', takeCapture),
  takePartialWork: take('captured', takePartialWork),
};

const afterAnAttempt = {
  takeJudgement: take('judged', takeJudgement),
  takeDiagnosis: take('diagnosed', takeDiagnosis),
  forgetStall: act(() => ({ set: { memory: { stall: null } } })),
  noteLimit: take('limited', ({ run }, { until }, resume: 'judgingSpec' | 'judging') => ({
    set: { run: { waiting: { until, resume }, interruptions: run.interruptions + 1 } },
  })),
  endWait: act(() => ({ set: { run: { waiting: null } } })),
  verify: act(verify),
};

const duringDelivery = {
  board: act(board),
  leaveTrain: act(({ identity: { id }, version }) => ({
    say: [tell('train', version.target, { type: 'withdraw', id })],
  })),
  takeLanding: take('landed', (_, { landing }) => ({
    set: { delivery: { landing, bounce: null }, memory: { blockedBy: [] } },
  })),
  reachBase: take('integrated', ({ delivery: { landing }, version }, { commit }) => ({
    set: {
      delivery: {
        landing: landing && { ...landing, commit: commit ?? landing.commit, branch: version.base, onBase: true },
      },
    },
  })),
  takeRemoval: take('removed', takeRemoval),
  takeUrl: take('published', (_, { url }) => ({ set: { delivery: { url, bounce: null } } })),
  takeBounce: take('bounced', takeBounce),
  rework: act(rework),
  restoreVerifiedWork: act(({ work }) => ({
    set: { work: { saved: work.verified?.work ?? work.saved, conflicts: [] } },
  })),
  auditUnmerged: act(({ delivery, work }) => ({
    say: [audit('task_unmerged', { ...delivery.bounce, branch: work.saved?.branch })],
  })),
};

const atRest = {
  takeFault: take('fault', takeFault),
  haltFor: act((task, _, name: NamedHalt) => ({ set: { run: { halt: HALTS[name](task) } } })),
  countHalt: act(countHalt),
  clearHalt: act(() => ({ set: { run: { halt: null } } })),
  forgetPass: act(() => ({ set: { work: { verified: null } } })),
  takeWorktree: take('worktree.kept', (_, { path, work }) => ({ set: { work: { worktree: path, saved: work } } })),
  keepProposal: take('propose', ({ memory }, { proposal }) => ({
    set: { memory: { proposals: [...memory.proposals.slice(-9), proposal] } },
    say: [audit('proposal', { ...proposal })],
  })),
  acceptSpec: take('authorize', acceptSpec),
  proceed: take('authorize', proceed),
  proceedAsSigned: take('authorize', proceedAsSigned),
  acceptAsIs: take('authorize', acceptAsIs),
  signReviews: act(signReviews),
  refuse: act(refuse),
};

const atAnyTime = {
  addUsage: take('spent', (task, event) => ({
    set: { ledger: { usage: [...task.ledger.usage, event.usage] } },
    say: [tell('job', currentJob(task), event)],
  })),
  addNote: take('noted', ({ ledger }, { note }) => ({
    set: { ledger: { notes: [...new Set([...ledger.notes, note])] } },
  })),
};

export const taskActions = {
  ...beforeTheCoder,
  ...duringAnAttempt,
  ...afterAnAttempt,
  ...duringDelivery,
  ...atRest,
  ...atAnyTime,
};
