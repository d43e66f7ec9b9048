import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listRefs, updateRefs } from '../git/branches.js';
import { makeCommit } from '../git/commits.js';
import { Git } from '../git/git.js';
import type { Repository } from '../git/repository.js';
import { freezeEnvironment, NON_INTERACTIVE } from '../system/environment.js';
import { FaultError } from '../system/errors.js';
import { listFolder } from '../system/files.js';
import type { Env } from '../system/home.js';
import { createRedactor } from '../system/redact.js';
import { clip } from '../system/text.js';

/** Holds each step's order and reports. They are deleted when the step's task or train stops. */
export const STEP_REFS = 'refs/signalbox/steps';
/** Holds coders' work. A ref is deleted only once the supervisor has fetched it, so a lost worker's work stays. */
export const workRefs = (taskId: string): string => `refs/signalbox/work/${taskId}`;
const orderRef = (key: string): string => `${STEP_REFS}/${key}/order`;
const reportRef = (key: string, commit: string): string => `${STEP_REFS}/${key}/report-${commit}`;

const FILE = 'message.json';
const PAUSES_MS = [500, 2000];
const MOST_REFS_AT_ONCE = 200;
const PUSH = ['push', '--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--refmap=',
];

/** The author of the fleet's own commits. They never reach a branch, so a worker needs no git identity. */
export const FLEET_AUTHOR: Env = {
  ...{ GIT_AUTHOR_NAME: 'Signalbox', GIT_AUTHOR_EMAIL: 'fleet@signalbox.invalid' },
  ...{ GIT_COMMITTER_NAME: 'Signalbox', GIT_COMMITTER_EMAIL: 'fleet@signalbox.invalid' },
};

/**
 * Carries messages between a supervisor and its workers through the git remote, so that they have no size limit and
 * stay out of Temporal's history. A message is a commit with one JSON file, whose parent is the commit that it is
 * about.
 */
export class Remote {
  private readonly git: Git;
  private readonly lfsStore: string;
  private readonly redact: (text: string) => string;

  /** `env` is the whole environment, since a credential helper may need any of it. */
  constructor(
    { root, commonDir }: Pick<Repository, 'root' | 'commonDir'>,
    readonly name: string,
    env: Env,
  ) {
    const { values, secrets } = freezeEnvironment(env, { checkouts: [], passes: () => true, drop: /^$/ });
    const hidden = Object.fromEntries(secrets.map((secret) => [secret, env[secret] ?? '']));
    // A remote's path may be relative to the checkout.
    this.git = new Git(root, { ...values, ...hidden, ...NON_INTERACTIVE, ...FLEET_AUTHOR, GIT_DIR: commonDir });
    this.lfsStore = join(commonDir, 'lfs', 'objects');
    this.redact = createRedactor(Object.values(hidden));
  }

  /** Commits a message, with `about` as its parent. The JSON file is written in `folder`. */
  async pack(folder: string, message: object, about: string | null): Promise<string> {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, FILE), JSON.stringify(message));
    const blob = await this.git.run(['hash-object', '-w', '--no-filters', join(folder, FILE)]);
    const tree = await this.git.run(['mktree'], { input: `100644 blob ${blob}\t${FILE}\n` });
    return makeCommit(this.git, tree, about ? [about] : [], 'Signalbox fleet message');
  }

  async sendOrder(key: string, order: string): Promise<void> {
    await this.push(orderRef(key), order);
  }

  async readOrder(key: string, order: string): Promise<unknown> {
    await this.runOnRemote(FETCH, [orderRef(key)]);
    await this.largeFiles('fetch', `${order}^`);
    // Without a local ref to this order, the next fetch would download its history again.
    await this.git.attempt(['update-ref', 'refs/signalbox/last-order', order]);
    return this.unpack(order);
  }

  /** Fails once the order is gone, so that a late report leaves no ref behind. */
  async sendReport(key: string, order: string, report: string): Promise<void> {
    const options = ['--atomic', `--force-with-lease=${orderRef(key)}:${order}`];
    await this.runOnRemote([...PUSH, ...options], [`${order}:${orderRef(key)}`, `${report}:${reportRef(key, report)}`]);
  }

  async readReport(key: string, report: string): Promise<unknown> {
    await this.runOnRemote(FETCH, [reportRef(key, report)]);
    return this.unpack(report);
  }

  /** The newest report that any worker has handed in for a step. */
  async lastReport(key: string): Promise<unknown> {
    const refs = `${STEP_REFS}/${key}`;
    await this.runOnRemote(FETCH, [`+${refs}/report-*:${refs}/report-*`]);
    const fetched = await listRefs(this.git, ['--sort=-committerdate', refs]);
    await updateRefs(
      this.git,
      fetched.map(({ ref }) => `delete ${ref}`),
    );
    return fetched[0] ? this.unpack(fetched[0].commit) : null;
  }

  async push(ref: string, commit: string): Promise<void> {
    await this.largeFiles('push', commit);
    await this.runOnRemote(PUSH, [`${commit}:${ref}`]);
  }

  /** Git LFS normally transfers its files from a hook. The engine's git runs no hooks, so this does it. */
  async largeFiles(direction: 'push' | 'fetch', commit: string): Promise<void> {
    if (listFolder(this.lfsStore).length > 0) await this.runOnRemote(['lfs', direction], [commit]);
  }

  async list(): Promise<string[]> {
    return (await this.runOnRemote(['ls-remote', '--refs'], ['refs/signalbox/*'])).match(/refs\/\S+/g) ?? [];
  }

  async remove(refs: string[]): Promise<void> {
    const deletions = refs.map((ref) => `:${ref}`);
    while (deletions.length > 0) await this.runOnRemote(PUSH, deletions.splice(0, MOST_REFS_AT_ONCE));
  }

  private async unpack(commit: string): Promise<unknown> {
    return JSON.parse(await this.git.run(['cat-file', 'blob', `${commit}:${FILE}`]));
  }

  /** Runs a git command against the remote, with up to three tries in case the network fails. */
  private async runOnRemote(command: string[], refspecs: string[], [pause, ...pauses] = PAUSES_MS): Promise<string> {
    const { code, stdout, stderr } = await this.git.attempt([...command, '--', this.name, ...refspecs]);
    if (code === 0) return stdout;
    if (pause) return sleep(pause).then(() => this.runOnRemote(command, refspecs, pauses));
    const said = this.redact(`git ${command[0]} failed for the fleet's remote ${this.name}: ${stderr.trim()}`);
    const remedy = 'The supervisor and all workers of a task_queue must fetch from and push to the same repository.';
    throw new FaultError('fleet_remote_failed', `${clip(said, 2000)}\n${remedy}`);
  }
}
