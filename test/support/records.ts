import { join } from 'node:path';
import type { Kind } from '../../machines/messages.js';
import { standing, type Contexts } from '../../machines/step.js';
import { readDocument } from '../../src/store/documents.js';
import { listFolder } from '../../src/system/files.js';
import type { Sandbox } from './sandbox.js';

/** Every stored machine of a kind, found without the catalogue. */
export function recordsOf<K extends Kind>(box: Sandbox, kind: K): { state: string; context: Contexts[K] }[] {
  return listFolder(join(box.stateDir, `${kind}s`)).flatMap((id) => {
    const document = readDocument(box.stateDir, kind, id);
    return document ? [standing(document.snapshot)] : [];
  });
}
