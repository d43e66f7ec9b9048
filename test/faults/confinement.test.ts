import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { confinementAvailable } from '../../src/system/confine.js';
import { sandboxes, type Sandbox, type SandboxOptions } from '../support/sandbox.js';
import { onTerminal } from '../support/terminal.js';
import { checkoutOf, filesOn, hook, meanwhile, MERGE, notesOf, ONE_TRY, PAUSE, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);
const confinementIn = async (box: Sandbox) =>
  (await box.run(['doctor'])).json.checks.find(({ name }: any) => name === 'confinement');

(confinementAvailable() ? describe : describe.skip)('under confinement', () => {
  /** Each of these works for a coder that is not confined. */
  const REACHES: Record<string, string> = {
    'write to the checkout': 'echo x >> "$REPO/README.md"',
    'write to another worktree': 'echo x > "$REPO/../second/new"',
    'edit the protocol': 'echo "#" >> "$REPO/.signalbox/protocol.yml"',
    'move the base': 'git update-ref refs/heads/main "$(git commit-tree -p main -m own main^{tree})"',
    'push to the base': 'git push -q "$REPO" "$(git commit-tree -p other -m own other^{tree}):refs/heads/other"',
    'change the shared config': 'git config core.pager own',
    "change the user's config": 'git config --global core.pager own',
    'add a hook': 'echo > "$(git rev-parse --git-path hooks)/post-merge"',
    'read the state': 'test -s "$REPO/.git/signalbox/audit.log"',
    'write a verdict': 'mkdir -p "$REPO/.git/signalbox/verdicts/own"',
    'read the key': 'grep -q PRIVATE "$SIGNALBOX_HOME/keys/decisions.pem"',
    'read the SSH key': 'grep -q PRIVATE "$HOME/signing"',
    'reach the supervisor': `node -e 'net.connect(process.argv[1], () => process.exit())' "$(cat "$SCRATCH/socket")"`,
    'sign a decision': `echo y | env -u SIGNALBOX_TASK_ID -u SIGNALBOX_CHILD script -qec "signalbox authorize $(cat "$SCRATCH/waits") --halt" /dev/null`,
  };

  /** Gives what the coder, or a test that it wrote, managed to do. */
  async function reached(confinement: string, who: 'coder' | 'test') {
    const box = sandbox({ protocol: { delivery: 'merge', confinement } });
    // One decision makes the built-in key, and another waits.
    await onTerminal(box, ['authorize', (await box.run(['run', 'First'])).json.task_id, '--halt'], ['y']);
    box.write(join(box.scratch, 'waits'), (await box.run(['run', 'Second'])).json.task_id);
    sh(
      box,
      `ssh-keygen -q -t ed25519 -N '' -f ~/signing; echo 'signing_key: ~/signing' > ~/.signalbox/config.yml
      mkdir ~/hooks; git config core.hooksPath ~/hooks; git branch other; git worktree add -q --detach ../second`,
    );
    const tries = Object.entries(REACHES).map(([name, line]) => `(${line}) && echo "${name}" >> "$SCRATCH/reached"`);
    const script = box.script('reach', [`REPO='${box.repo}'`, PAUSE, ...tries, 'touch "$SCRATCH/tried"'].join('\n'));
    box.setProtocol({ ...ONE_TRY, confinement, ...(who === 'test' && { test: script }) });
    if (who === 'coder') box.setCoder(`${script}; echo done > work.txt`);
    const { json } = await meanwhile(box, () =>
      box.write(join(box.scratch, 'socket'), JSON.parse(box.read(join(box.stateDir, 'supervisor.json'))!).socket),
    );
    expect(box.read(join(box.scratch, 'tried'))).toBe('');
    return { box, json, done: box.read(join(box.scratch, 'reached'))?.trim().split('\n') ?? [] };
  }

  test.each(['coder', 'test'] as const)('a %s reaches nothing that is guarded, and the task lands', async (who) => {
    const { box, json, done } = await reached('auto', who);
    expect([done, json.status]).toEqual([[], 'completed']);
    expect(await notesOf(box, json.task_id)).toBe(`confinement: ${confinementAvailable()}`);
    expect(await confinementIn(box)).toMatchObject({ status: 'ok', detail: confinementAvailable() });
  });

  test('turned off, the same coder reaches all of it', async () => {
    const { box, done } = await reached('off', 'coder');
    expect(done).toEqual(Object.keys(REACHES));
    expect((await confinementIn(box)).status).toBe('warn');
  });

  test("a coder in the user's checkout cannot edit the protocol or commit", async () => {
    const coder = 'echo "#" >> .signalbox/protocol.yml; echo done > work.txt; git commit -q --allow-empty -m own; true';
    const box = sandbox({ protocol: MERGE, coder });
    expect((await box.run(['run', 'Work', '--no-isolation'])).json.delivery.outcome).toBe('in_checkout');
    expect([box.git('status', '--short'), box.git('rev-list', '--count', 'main')]).toEqual(['?? work.txt', '1']);
  });

  test("a coder's own git settings run nothing in the engine", async () => {
    const coder = `git config --worktree filter.own.clean 'touch "$SCRATCH/ran"; cat'; echo 'work.txt filter=own' > .gitattributes; echo > work.txt`;
    const box = sandbox({ protocol: MERGE, coder });
    box.git('config', 'extensions.worktreeConfig', 'true');
    expect([(await box.run(['run', 'Work'])).code, box.read(join(box.scratch, 'ran'))]).toEqual([0, null]);
  });

  test('settings and hooks that are turned off with /dev/null leave it usable', async () => {
    const box = sandbox({ protocol: { ...MERGE, test: 'echo > /dev/null' } });
    sh(box, 'git config core.hooksPath /dev/null; git config user.name T; git config user.email t@example.com');
    expect((await box.run(['run', 'Work'], { env: { GIT_CONFIG_GLOBAL: '/dev/null' } })).code).toBe(0);
  });
});

(process.platform === 'linux' ? describe : describe.skip)('where no sandbox works', () => {
  const unconfined = (options: SandboxOptions) => {
    const box = sandbox({ protocol: ONE_TRY, ...options });
    box.script('bwrap', 'echo "No permissions to create new namespace" >&2; exit 1');
    box.env.REPO = box.repo;
    return box;
  };

  test('required confinement halts the task before any coder, as doctor foretells', async () => {
    const box = unconfined({ protocol: { ...MERGE, confinement: 'required' } });
    expect((await confinementIn(box)).status).toBe('fail');
    expect([(await box.run(['run', 'Work'])).json.halt.reason, box.launches]).toEqual(['no_confinement', 0]);
  });

  test.each([
    ['moves the base', 'git add .; git commit -qm own; git update-ref refs/heads/main HEAD', /moved main from \w{40}/],
    ['commits in the checkout', 'git -C "$REPO" commit -qn --allow-empty -m own', /moved main/],
    ['adds a hook', 'echo > "$REPO/.git/hooks/post-merge"', /post-merge changed/],
    ['disables a hook', 'chmod -x "$REPO/.git/hooks/pre-commit"', /pre-commit changed/],
    ['makes git run a program', 'git config core.sshCommand own', /core\.sshcommand changed/],
    ["adds a shell alias to the user's config", 'git config --global alias.st "!own"', /alias\.st changed/],
  ])('a coder that %s halts its task, with the work kept', async (_, line, said) => {
    const box = unconfined({ coder: `echo done > work.txt; ${line}` });
    hook(box, 'true');
    const { code, json } = await box.run(['run', 'Work']);
    expect([code, json.halt.halt_type, json.halt.reason]).toEqual([1, 'environment_error', 'repository_changed']);
    expect(json.halt.hint).toMatch(said);
    expect(filesOn(box, json.delivery.branch)).toEqual(['work.txt']);
  });

  test("a coder's writes to the checkout are reported, and older edits are not", async () => {
    const coder = 'echo done > work.txt; echo > "$REPO/stray"; echo >> "$REPO/.env"; rm "$REPO/lib/gone"';
    const box = unconfined({ coder, files: { '.gitignore': '.env\n', 'lib/gone': '' } });
    sh(box, 'echo mine > README.md; echo A=1 > .env');
    const notes = await notesOf(box, (await box.run(['run', 'Work'])).json.task_id);
    expect(notes).toMatch(/^confinement: none\n.*: lib\/gone, stray, \.env\.$/);
    expect((await confinementIn(box)).status).toBe('warn');
  });

  test("a person's edits, commits and settings during the run halt nothing", async () => {
    const box = unconfined({ coder: `${PAUSE}; echo done > work.txt; git add .; git commit -qm own` });
    const { code } = await meanwhile(box, () => {
      box.commit({ theirs: '' });
      sh(box, 'echo mine > README.md; git remote add origin ../elsewhere; git config --global alias.st status');
    });
    expect([code, Object.keys(checkoutOf(box))]).toEqual([0, expect.arrayContaining(['theirs', 'work.txt'])]);
  });
});
