import { afterEach, expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { reportSchema, sessionListSchema, sessionSchema } from '../../src/operations/views/report.js';
import { CODER, named, task, writePlan } from '../support/plans.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const protocol = { delivery: 'merge', test: 'true', limits: { attempts: 2 } };

test('a report says what was asked, what landed where, what is parked and who moves', async () => {
  const box = sandbox({ coder: CODER, protocol });
  const marked = task('a', { description: '````\n```\n````\n<script>' }).replace('Do a', 'Do <b>a</b> | [x](y)');
  writePlan(box, 'p', marked, task('bad'), task('after', { needs: ['bad'] }));
  expect((await box.run(['report', 'p'])).json).toMatchObject({ status: null, runs: [] });
  const { job_id } = (await box.run(['run', '--plan', 'p'])).json;

  const report = reportSchema.parse(JSON.parse((await box.text(['report', 'p', '--format', 'json'])).stdout));
  expect([report.status, report.runs.map((run) => run.job_id), report.other_commits]).toEqual(['failed', [job_id], []]);
  expect(named(report, 'a').delivery).toMatchObject({ landed: true, commit: box.git('rev-parse', 'main') });
  expect(named(report, 'after')).toMatchObject({
    spec: 'Make after.',
    blocked_by: ['bad'],
    criteria: [{ passed: null }],
  });
  expect(report.events.map(({ task, what }) => `${task}: ${what}`)).toEqual([
    'bad: sent back to the coder for a repair',
    'bad: halted as blocker',
  ]);

  const page = new MarkdownIt({ html: true }).render((await box.text(['report', 'p'])).stdout);
  expect(page).toContain(`<td>${box.git('rev-parse', '--short=10', 'main')} on main</td>`);
  expect(page).toMatch(/parked[^]*bad.txt does not exist/);
  expect(page).toContain(`<code>signalbox run --retry ${named(report, 'bad').task_id}`);
  expect(page).not.toMatch(/<(script|b|a)\b/);
});

test("a session holds its own jobs and no other's", async () => {
  const box = sandbox({ coder: CODER, protocol });
  writePlan(box, 'p', task('a'));
  const env = { SIGNALBOX_SESSION: '../night' };
  const plan = (await box.run(['run', '--plan', 'p'], { env })).json;
  const lone = (await box.run(['run', 'Look', '--check', 'manual'], { env })).json;
  const today = (await box.run(['run', 'Other', '--delivery', 'branch'])).json;

  const { sessions } = sessionListSchema.parse((await box.run(['session', 'list'])).json);
  expect(sessions.map(({ session, jobs, pending_decisions }) => [session, jobs, pending_decisions])).toEqual([
    [expect.stringMatching(/^\d{4}-\d\d-\d\d$/), 1, 0],
    ['../night', 2, 1],
  ]);
  const night = sessionSchema.parse((await box.run(['session', 'show', '../n'])).json);
  expect(night.runs.map(({ job_id }) => job_id)).toEqual([plan.job_id, lone.job_id]);
  expect(night.tasks.map(({ name, status }) => [name, status])).toEqual([
    ['a', 'completed'],
    [lone.task_id, 'blocked'],
  ]);
  expect((await box.text(['session', 'show'], { env })).stdout).toMatch(
    new RegExp(`Pending decisions\\s+- Look.*authorize ${lone.task_id}`),
  );
  expect((await box.run(['session', 'show'])).json.runs).toMatchObject([{ job_id: today.job_id }]);
  expect((await box.run(['session', 'show', 'none'])).json.error.code).toBe('session_not_found');
});
