import { createPublicKey } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { leave, seen, task, writePlan } from '../support/plans.js';
import { hold, type Scenario } from './stage.js';

const check = (name: string, ...more: string[]) => ['--check', `grep: good in ${name}.txt`, ...more];
const RECEIPT = {
  blockers: [{ what: 'No plotter', who_moves: 'owner', needed: 'Install it' }],
  observations: ['plotter: not found'],
  next_step: 'Plot it',
};

/** A lone task in each `halted` state, decisions of both kinds, and a lesson. */
export const halts: Scenario = {
  name: 'halts',
  async play(stage) {
    const { box } = stage;
    const validator = (command: string, severity = 'blocker') => ({ validators: [{ id: 'lint', command, severity }] });
    const modes = {
      doubt: validator('echo looks odd; exit 1', 'warn'),
      lint: validator('gate'),
      prepare: { prepare: 'gate' },
      twice: { limits: { attempts: 2 } },
    };
    stage.setUp(
      { test: 'true', limits: { attempts: 1 }, modes },
      `blocked) echo bad > blocked.txt ;;
      learned) echo "$prompt" | grep -q please && echo good > $name.txt || echo bad > $name.txt ;;
      stuck) echo half > stuck.txt; echo '${JSON.stringify(RECEIPT)}' > "$SIGNALBOX_RECEIPT" ;;`,
    );
    await stage.run('signed', 'halted.escalate', check('signed', '--check', 'manual'));
    await stage.sign('signed', '--proceed');
    await stage.reach('signed', 'done.merged');
    const learned = await stage.run('learned', 'halted.blocker', check('learned', '--mode', 'twice'));
    await box.run(['run', '--retry', learned, 'Make it good, please']);
    expect((await box.run(['lessons', 'list'])).json.lessons).toHaveLength(1);

    await stage.run('blocked', 'halted.blocker');
    await stage.run('manual', 'halted.escalate', check('manual', '--check', 'manual'));
    const warned = await stage.run('warned', 'halted.escalate', check('warned', '--mode', 'doubt'));
    const proposal = { task_id: warned, validator_id: 'lint', decision: 'proceed', justification: 'It is harmless.' };
    await (await stage.connect()).call('propose_adjudicate', proposal);
    await stage.run('refused', 'halted.escalate', check('refused', '--mode', 'doubt'));
    await stage.sign('refused', '--halt');
    await stage.reach('refused', 'halted.blocker');
    await stage.run('stuck', 'halted.escalate');

    box.script('gate', 'exit 127');
    await stage.run('unjudged', 'halted.validator_error', check('unjudged', '--mode', 'lint'));
    await stage.run('unprepared', 'halted.environment_error', check('unprepared', '--mode', 'prepare'));
    box.script('gate', 'true');
    const verdicts = join(box.stateDir, 'verdicts');
    box.write(verdicts, 'not a folder');
    await stage.run('crashed', 'halted.internal_error', check('crashed', '--mode', 'lint'));
    rmSync(verdicts);

    const key = createPublicKey(box.read(join(box.home, '.signalbox/keys/decisions.pem'))!);
    stage.notes.publicKey = key.export({ type: 'spki', format: 'pem' }).toString();
    await stage.rest();
  },
};

/** A lone task in each `done` and `unmerged` state but `done.merged`, a cancelled one and an abandoned one. */
export const deliveries: Scenario = {
  name: 'deliveries',
  async play(stage) {
    const { box } = stage;
    stage.setUp(
      { test: '! test -f red.txt -a -f person.txt', limits: { attempts: 1, reworks: 0 } },
      `satisfied|unchanged) ;;
      abandoned) echo bad > $name.txt ;;
      conflict|red|cancelled) echo good > $name.txt; ${hold('$name')} ;;`,
    );
    await stage.run('satisfied', 'done.already_satisfied', ['--check', 'file-exists: README.md']);
    await stage.run('unchanged', 'done.no_changes', []);
    await stage.run('kept', 'done.kept', check('kept', '--delivery', 'branch'));
    await box.run(['task', 'abandon', await stage.run('abandoned', 'halted.blocker')]);
    await stage.reach('abandoned', 'abandoned');

    await stage.run('unpushed', 'unmerged.delivery_failed', check('unpushed', '--delivery', 'push'));
    box.git('init', '-q', '--bare', join(box.scratch, 'origin.git'));
    box.git('remote', 'add', 'origin', join(box.scratch, 'origin.git'));
    box.script('gh', 'if [ "$2" = create ]; then echo https://example.com/pull/1; else echo "[]"; fi');
    await stage.run('pushed', 'done.pushed', check('pushed', '--delivery', 'push'));
    await stage.run('proposed', 'done.pull_request', check('proposed', '--delivery', 'pull_request'));

    const cancelled = await stage.start('cancelled');
    for (const name of ['conflict', 'red']) await stage.start(name);
    for (const name of ['cancelled', 'conflict', 'red']) await seen(box, `at-${name}`);
    await box.run(['job', 'cancel', cancelled]);
    box.commit({ 'conflict.txt': 'by hand\n', 'person.txt': '' }, 'By hand');
    for (const name of ['conflict', 'red']) leave(box, `go-${name}`);
    await stage.reach('cancelled', 'cancelled');
    await stage.reach('conflict', 'unmerged.merge_conflict_escalated');
    await stage.reach('red', 'unmerged.gate_failed');

    // A file in the way would put the checkout's path into the audit log, whose chain would break when it is unpacked.
    box.git('bisect', 'start');
    await stage.run('dirty', 'unmerged.checkout_dirty');
    box.git('bisect', 'reset');
    await stage.run('edited', 'done.in_checkout', check('edited', '--no-isolation'));
    await stage.rest();
  },
};

/** Under `delivery: branch`, a person's `land` has bounced, and so has their retry. */
export const bounced: Scenario = {
  name: 'bounced',
  async play(stage) {
    const { box } = stage;
    stage.setUp({ delivery: 'branch', test: 'true' });
    const id = await stage.run('work', 'done.kept');
    box.git('bisect', 'start');
    for (const args of [['land'], ['run', '--retry']])
      expect((await box.run([...args, id])).json.delivery.outcome).toBe('checkout_dirty');
    box.git('bisect', 'reset');
    await stage.rest();
  },
};

/** Under `delivery: branch`, a person's retry with `--delivery merge` has bounced. */
export const bouncedRetry: Scenario = {
  name: 'bounced-retry',
  async play(stage) {
    const { box } = stage;
    stage.setUp({ delivery: 'branch', test: 'true' });
    const id = await stage.run('work', 'done.kept');
    box.git('bisect', 'start');
    const { json } = await box.run(['run', '--retry', id, '--delivery', 'merge']);
    expect(json.delivery.outcome).toBe('checkout_dirty');
    box.git('bisect', 'reset');
    await stage.rest();
  },
};

/** A plan and a queue in each resting state, named after it. The unmerged plan is `kept`. */
export const plans: Scenario = {
  name: 'plans',
  async play(stage) {
    const { box } = stage;
    const hints = '[shell: test -s one.txt timeout:30s] [grep: good in one.txt] [no-grep: bad in one.txt]';
    writePlan(
      box,
      'completed',
      task('one', {
        meta: '**Wave**: 1\n**Module**: texts\n**Frozen**: README.md',
        description: 'Make one.\n### Requirements\n- req-one: It is there.',
        hints: `${hints} [file-absent: none.txt] [proves: req-one]`,
      }),
      task('two', { meta: '**Wave**: 2\n**Max-Attempts**: 2' }),
    );
    writePlan(box, 'stopped', task('blocked'), task('after', { needs: ['blocked'] }));
    writePlan(box, 'cancelled', task('slow'));
    writePlan(box, 'kept', task('checked'), task('manual', { hints: '[file-exists: manual.txt] [manual]' }));
    writePlan(box, 'new', task('later'));
    stage.setUp(
      { test: 'true', limits: { attempts: 1 }, modules: { texts: { paths: ['*.txt'], test: 'gate' } } },
      `blocked) echo bad > wrong.txt ;;\nslow) ${hold('slow')} ;;`,
    );
    const queues = { drained: 'completed', stopped: 'stopped', cancelled: 'cancelled', idle: 'new' };
    for (const [queue, plan] of Object.entries(queues)) {
      await box.run(['queue', 'create', queue]);
      await box.run(['queue', 'add', plan, '--to', queue]);
    }
    for (const queue of ['drained', 'stopped']) await box.run(['queue', 'run', queue]);
    const { job_id } = (await box.run(['queue', 'run', 'cancelled', '--background'])).json;
    await seen(box, 'at-slow');
    await box.run(['job', 'cancel', job_id]);
    await box.run(['run', '--plan', 'kept', '--delivery', 'branch']);
    const account = { plan_name: 'new', task_id: 'later', status: 'completed', who: 'Ada', notes: 'Done by hand.' };
    await (await stage.connect()).call('record_task_status', account);
    await stage.rest();

    for (const [queue, plan] of Object.entries(queues))
      expect([stage.stored('queue', queue).state, stage.stored('plan', plan).state]).toEqual([queue, plan]);
    expect(stage.stored('plan', 'kept').state).toBe('unmerged');
    for (const plan of ['completed', 'stopped', 'cancelled', 'kept']) await stage.noteTasksOf(plan);
  },
};

const APP = `import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
createServer((_, reply) => reply.end(readFileSync('hinted.txt'))).listen(process.env.SIGNALBOX_PORT, '127.0.0.1');
`;

/** Tasks that every kind of gate has blocked. The judge has its agent and efforts from the coder, and its own model. */
export const gates: Scenario = {
  name: 'gates',
  async play(stage) {
    const { box } = stage;
    const hints = [
      '[shell: grep -q good hinted.txt timeout:30s]',
      '[file-exists: hinted.txt] [file-absent: litter.txt]',
      '[grep: (?i)^good$ in hinted.txt]',
      '[no-grep: bad in hinted.txt]',
      '[http: GET http://127.0.0.1:$SIGNALBOX_PORT/ -> 200 contains "good"]',
      '[manual]',
    ];
    writePlan(
      box,
      'gates',
      task('hinted', { meta: '**Effort**: low', hints: hints.join('\n- [ ] it holds ') }),
      task('judged', { meta: '**Effort**: high', hints: '[file-exists: judged.txt]\n- [ ] it reads well' }),
      task('guarded', { meta: '**Module**: texts\n**Frozen**: README.md' }),
      task('tested'),
    );
    stage.setUp(
      {
        coder: { agent: 'claude', efforts: { low: 'haiku', high: 'opus' } },
        judge: { model: 'sonnet' },
        prepare: { command: 'true', inputs: ['app.mjs'] },
        test: '! grep -s bad tested.txt',
        app: 'node app.mjs',
        validators: [
          { id: 'safe', phase: 'pre', criteria: ['It is safe'] },
          { severity: 'blocker', criteria: ['It is tidy'], id: 'review' },
          { id: 'lint', command: '! grep -s bad judged.txt' },
        ],
        protected: ['app.mjs'],
        allow_secrets: ['samples/**'],
        modules: { texts: { paths: ['*.txt'], test: 'gate' } },
        limits: { attempts: 1 },
      },
      `hinted) echo bad > hinted.txt; echo bad > litter.txt ;;
      guarded) echo good > guarded.txt; echo bad >> README.md ;;
      judged|tested) echo bad > $name.txt ;;`,
      { 'app.mjs': APP },
    );
    await box.run(['run', '--plan', 'gates']);
    await stage.noteTasksOf('gates');
    const blockedBy = async (name: string) =>
      stage.stored('task', await stage.reach(name, 'halted.blocker')).context.blockedBy;
    expect(await blockedBy('hinted')).toHaveLength(5);
    expect(await blockedBy('judged')).toEqual(['criterion:c2', 'review', 'lint']);
    expect([await blockedBy('guarded'), await blockedBy('tested')]).toEqual([['scope'], ['test']]);
    await stage.rest();
  },
};
