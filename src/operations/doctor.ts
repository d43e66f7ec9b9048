import { describeAgent, findExecutable } from '../agents/describe.js';
import { loadProtocol } from '../config/load.js';
import { PROTOCOL_PATH } from '../config/paths.js';
import type { AgentSettings, FleetSettings, Protocol } from '../config/protocol.js';
import { loadUserConfig, resolveReference } from '../config/user.js';
import { freezeSetup } from '../submission/freeze.js';
import { confinementAvailable } from '../system/confine.js';
import { Refusal } from '../system/errors.js';
import { signalboxHome, type Env } from '../system/home.js';
import type { Context } from './context.js';
import { allRedacted } from './redacted.js';
import type { DoctorView } from './views/repository.js';

type Check = DoctorView['checks'][number];
type Finding = Omit<Check, 'name'>;

const ok = (detail: string): Finding => ({ status: 'ok', detail, hint: null });
const warn = (detail: string, hint: string): Finding => ({ status: 'warn', detail, hint });
const fail = (detail: string, hint: string | null): Finding => ({ status: 'fail', detail, hint });

async function check(name: string, look: () => Finding | Promise<Finding>): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { name, ...fail(error.message, error.hint) };
  }
}

async function agent(settings: AgentSettings, env: Env): Promise<Finding> {
  if (settings.agent === 'command') return ok(`the command \`${settings.command}\``);
  if (settings.agent === 'external') return ok('external workers, who claim tasks over MCP');
  const { executable, version, billing, problem } = await describeAgent(settings, env);
  if (problem) return fail(problem, null);
  const model = settings.model ? `, model ${settings.model}` : '';
  return ok(`${settings.agent} ${version ?? '(version unknown)'} at ${executable}${model}, billing: ${billing}`);
}

function gates({ test }: Protocol): Finding {
  return test
    ? ok(test)
    : warn(
        'No test command.',
        `Set test in ${PROTOCOL_PATH}: work that nothing checked needs a person's review to land.`,
      );
}

function confinement({ confinement: wanted }: Protocol): Finding {
  if (wanted === 'off') return warn('Turned off: coders can write wherever you can.', 'Set confinement to auto.');
  const tool = confinementAvailable();
  if (tool) return ok(tool);
  return (wanted === 'required' ? fail : warn)(
    'Not available here, so coders cannot be confined.',
    'Install bubblewrap, and allow user namespaces.',
  );
}

function delivery(protocol: Protocol, env: Env): Finding {
  return protocol.delivery === 'pull_request' && !findExecutable('gh', env)
    ? fail('pull_request needs gh, which is not on PATH.', 'Install the GitHub CLI and run `gh auth login`.')
    : ok(protocol.delivery);
}

function userConfig(env: Env): Finding {
  const { targets } = loadUserConfig(signalboxHome(env)).notifications;
  try {
    for (const { url, token } of targets) for (const value of [url, token ?? '']) resolveReference(value, env);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return warn(`${error.message} Its target would be told nothing.`, error.hint);
  }
  return ok(`${signalboxHome(env)}, notification targets: ${targets.length}`);
}

async function fleet({ repository, sender }: Context, settings: FleetSettings): Promise<Finding> {
  const workers = await (await import('../fleet/inspect.js')).inspectFleet(repository, settings, sender.env);
  return workers.length > 0
    ? ok(`${settings.address}, workers: ${workers.join(', ')}`)
    : warn(`No worker has joined ${settings.task_queue}.`, 'Start `signalbox worker` in a clone of this repository.');
}

/** Says whether a task could run here, and with what. It calls no model. */
export async function doctor(context: Context): Promise<DoctorView> {
  const {
    repository,
    sender: { env },
  } = context;
  const rules = await check('protocol', () => (loadProtocol(repository.root), ok(PROTOCOL_PATH)));
  const config = check('config', () => userConfig(env));
  const underRules = (protocol: Protocol, { coder, judge, fleet: settings } = protocol): Promise<Check>[] => [
    check('repository', async () => ok(`work lands on ${(await freezeSetup(repository, env, {})).base}`)),
    settings ? check('fleet', () => fleet(context, settings)) : check('coder', () => agent(coder, env)),
    ...(judge ? [check('judge', () => agent(judge, env))] : []),
    check('test', () => gates(protocol)),
    check('delivery', () => delivery(protocol, env)),
    check('confinement', () => confinement(protocol)),
  ];
  const others = rules.status === 'ok' ? underRules(loadProtocol(repository.root)) : [];
  const checks = [rules, ...(await Promise.all([...others, config]))];
  return { healthy: checks.every(({ status }) => status !== 'fail'), checks: allRedacted(context, checks) };
}
