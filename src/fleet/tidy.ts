import { rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { messageOf } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import type { Env } from '../system/home.js';
import { withCallDeadline } from './connection.js';
import { entriesIn, retiredFolder, type SentStep } from './sent-steps.js';
import { linkTo } from './link.js';
import { STEP_REFS } from './remote.js';

const GIVE_UP_MS = 7 * 24 * 3_600_000;

/** One clean-up at a time. Steps that retire meanwhile are handled together by the next. */
const inTurn = pLimit(1);

/** `entries` share one server and remote. */
async function cleanUp(commonDir: string, first: SentStep, entries: SentStep[], env: Env): Promise<void> {
  const { client, remote } = linkTo(commonDir, first, env);
  const open = entries.filter(({ sent, report }) => sent && !report);
  // A failure is ignored: that step's order is deleted below, so its worker cannot report.
  await Promise.allSettled(
    open.map(({ workflowId }) =>
      withCallDeadline(client, () => client.workflow.getHandle(workflowId).terminate('Not needed')),
    ),
  );
  const keys = new Set(entries.map(({ ticket }) => `${STEP_REFS}/${ticket.key}`));
  const taken = new Set(entries.map((entry) => entry.taken));
  const refs = await remote.list();
  await remote.remove(refs.filter((ref) => taken.has(ref) || keys.has(ref.slice(0, ref.lastIndexOf('/')))));
}

/** Ends the workflows of retired steps and deletes their refs. What fails is tried again next time, for a week. */
export function tidy(commonDir: string, stateDir: string, env: Env): Promise<void> {
  return inTurn(async () => {
    const folders = listFolder(retiredFolder(stateDir)).map((name) => join(retiredFolder(stateDir), name));
    let steps = folders.flatMap(entriesIn);
    for (let first = steps[0]?.entry; first; first = steps[0]?.entry) {
      const fleet = JSON.stringify(first.fleet);
      const alike = steps.filter(({ entry }) => JSON.stringify(entry.fleet) === fleet);
      steps = steps.filter((step) => !alike.includes(step));
      const entries = alike.map(({ entry }) => entry);
      const clean = await cleanUp(commonDir, first, entries, env).then(
        () => true,
        (error: unknown) => console.error(`signalbox: ${messageOf(error)}`),
      );
      for (const { path, entry } of alike) if (clean || Date.now() - entry.at > GIVE_UP_MS) rmSync(path);
    }
    for (const folder of folders) if (entriesIn(folder).length === 0) rmSync(folder, { recursive: true });
  });
}
