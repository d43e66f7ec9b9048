import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { flag, number } from '../../machines/schemas.js';
import { text } from '../agents/fields.js';
import { fleetSettingsSchema } from '../config/protocol.js';
import { readStored } from '../store/format.js';
import { segment } from '../store/paths.js';
import { listFolder, replaceFile, syncFolder } from '../system/files.js';
import type { Resources } from '../work/resources.js';
import { stepResultSchema, ticketSchema } from './messages.js';

/**
 * The record of a step for a worker.
 * It is saved before anything is pushed, so that clean-up finds every ref even after a crash.
 */
const sentStepSchema = z.object({
  at: number,
  fleet: fleetSettingsSchema,
  home: text,
  root: text,
  workflowId: text,
  ticket: ticketSchema,
  /** The order is on the remote. */
  sent: flag,
  /** For a coder: the digest of the start and the work that it was given. */
  given: z.optional(text),
  /** Set once the step has ended. */
  report: z.optional(stepResultSchema),
  /** The remote ref of work that has been fetched into this repository. Clean-up may delete it. */
  taken: z.optional(text),
});

export type SentStep = z.infer<typeof sentStepSchema>;

const openFolder = (stateDir: string, machine: string): string => join(stateDir, 'fleet', 'open', machine);
export const retiredFolder = (stateDir: string): string => join(stateDir, 'fleet', 'retired');

/** Reads the machine and the step from the effect's folder, which is `<machine>/<step>`. */
export const effectKey = ({ dir }: Resources): { machine: string; step: string } => ({
  machine: basename(dirname(dir)),
  step: basename(dir),
});

const folderOf = (resources: Resources): string =>
  openFolder(resources.repository.stateDir, effectKey(resources).machine);

export const entryPath = (resources: Resources, name: string): string =>
  join(folderOf(resources), `${effectKey(resources).step}-${segment(name)}.json`);

export const readEntry = (path: string): SentStep | null => readStored(path, { schema: sentStepSchema });

export function saveEntry(path: string, entry: SentStep): void {
  replaceFile(path, JSON.stringify(entry));
  syncFolder(dirname(path));
}

export function entriesIn(folder: string): { path: string; entry: SentStep }[] {
  return listFolder(folder).flatMap((name) => {
    const path = join(folder, name);
    const entry = name.endsWith('.json') && readEntry(path);
    return entry ? { path, entry } : [];
  });
}

/** The newest step of this effect's task that ran a coder. */
export function lastCoder(resources: Resources): { path: string; entry: SentStep } | undefined {
  const stepOf = (path: string): number => parseInt(basename(path));
  return entriesIn(folderOf(resources))
    .filter(({ entry }) => entry.given)
    .sort((a, b) => stepOf(b.path) - stepOf(a.path))[0];
}

/** Marks the steps of a task or train that has stopped for clean-up. `runFolder` is the folder of its effects. */
export function retireSteps(stateDir: string, runFolder: string): boolean {
  const folder = openFolder(stateDir, basename(runFolder));
  if (!existsSync(folder)) return false;
  mkdirSync(retiredFolder(stateDir), { recursive: true });
  renameSync(folder, join(retiredFolder(stateDir), randomUUID()));
  return true;
}
