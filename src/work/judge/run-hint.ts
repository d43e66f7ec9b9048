import { checkFileHint } from '../../checks/file-hints.js';
import { checkHttpHint, type HttpHint } from '../../checks/http-hint.js';
import { tail } from '../../system/text.js';
import type { CommandPlace } from '../access.js';
import { howItEnded, shell } from '../commands.js';
import { checkResultSchema, type CheckRequest, type CheckResult } from '../executor.js';
import { runGateCommand } from '../gate-command.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';

export const NO_COMMAND = { code: null, timedOut: false };

/** How the job's log describes a check, by the name of its request. */
const PURPOSES: Record<string, string> = {
  preflight: 'pre-flight',
  base: 'check without the work',
  train: 'check before landing',
  'gates-alone': 'check again, alone',
};

/** Starts the app, checks one hint against it, and stops it. */
async function checkOverHttp(
  resources: Resources,
  place: CommandPlace,
  name: string,
  hint: HttpHint,
): Promise<CheckResult> {
  const { app, limits } = resources.setup.protocol;
  const done = new AbortController();
  let alive = app !== null;
  const signal = AbortSignal.any([resources.signal, done.signal]);
  const running = app
    ? runGateCommand(resources, place, name, shell(app), { signal }).finally(() => (alive = false))
    : null;
  const options = {
    port: place.port,
    deadline: Date.now() + limits.check_timeout,
    signal: resources.signal,
    appAlive: () => alive,
  };
  const [outcome, ended] = await Promise.all([checkHttpHint(hint, options).finally(() => done.abort()), running]);
  const appSaid = !outcome.passed && ended?.output ? `\nThe app's output:\n${tail(ended.output, 2000)}` : '';
  return { passed: outcome.passed, output: resources.redactor()(outcome.output) + appSaid, ...NO_COMMAND };
}

export async function checkHint(
  resources: Resources,
  place: CommandPlace,
  request: CheckRequest,
  hint: CheckRequest['hints'][number],
  step: number | string,
): Promise<CheckResult> {
  const name = `${request.name}-${step}`;
  switch (hint.kind) {
    case 'shell': {
      resources.log([`${PURPOSES[request.name] ?? 'check'}: ${resources.redactor()(hint.command)}`]);
      const result = await runGateCommand(resources, place, name, shell(hint.command), {
        env: request.env,
        timeoutMs: hint.timeoutMs ?? undefined,
      });
      const ending = result.code === 0 ? '' : `\`${hint.command}\` ${howItEnded(result)}.`;
      return {
        passed: result.code === 0,
        output: result.output + ending,
        code: result.code,
        timedOut: result.stopped !== null,
      };
    }
    case 'http':
      return once(resources, name, checkResultSchema, () => checkOverHttp(resources, place, name, hint));
    default: {
      const { passed, output } = await checkFileHint(hint, place.path);
      return { passed, output: resources.redactor()(output), ...NO_COMMAND };
    }
  }
}
