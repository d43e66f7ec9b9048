import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { journalPath } from '../../src/store/paths.js';
import { Store } from '../../src/store/store.js';
import { Engine } from '../../src/supervisor/engine.js';
import { handle } from '../../src/supervisor/requests/index.js';

test('a change that could not be stored is never given as the reason for a refusal', async () => {
  const stateDir = mkdtempSync(join(tmpdir(), 'signalbox-handle-'));
  const nothing = () => undefined;
  const engine = new Engine(new Store(stateDir), { saved: nothing, startTasks: nothing, broken: nothing } as any);
  rmSync(journalPath(stateDir), { force: true });
  mkdirSync(journalPath(stateDir));
  for (const id of ['first', 'second']) {
    const answer = handle({ engine, stateDir } as any, 'queue_create', { queue: 'nightly' } as any, id);
    await expect(answer).rejects.toMatchObject({ code: 'EISDIR' });
  }
  rmSync(stateDir, { recursive: true });
});
