// What the package exports for snapshots that a program reads straight from a `state.json`. A record is upgraded on
// disk only when it next changes, so such a snapshot may be of an earlier format.

import { upgradeSnapshot } from './format-1.js';
import * as pure from './step.js';
import { acceptedMoves as movesOf } from './task/moves.js';
import { taskOutcome as outcomeOf } from './task/outcome.js';

export const accepts: typeof pure.accepts = (kind, snapshot, event) =>
  pure.accepts(kind, upgradeSnapshot(snapshot), event);

export const step: typeof pure.step = (kind, snapshot, event) => pure.step(kind, upgradeSnapshot(snapshot), event);

export const standing: typeof pure.standing = (snapshot) => pure.standing(upgradeSnapshot(snapshot));

export const acceptedMoves: typeof movesOf = (task, at) => movesOf(upgradeSnapshot(task), at);

export const taskOutcome: typeof outcomeOf = ({ state, context }) =>
  outcomeOf({ state, context: upgradeSnapshot<'task'>({ value: state, context }).context });
