import { integer, string } from '@oclif/core/flags';
import { loadProtocol } from '../config/load.js';
import { PROTOCOL_PATH } from '../config/paths.js';
import { FLEET_ADDRESS } from '../config/protocol.js';
import { docsPage } from '../system/build.js';
import { Refusal } from '../system/errors.js';
import { SignalboxCommand, usageError } from './cli/command.js';
import { setupFlags } from './cli/flags.js';
import { writeJson, writeText } from './cli/output.js';

export default class Worker extends SignalboxCommand {
  static override summary = "Join this machine to the protocol's fleet, to run its coders and checks.";
  static override description =
    'Run it in a clone of the repository. Ctrl-C lets running steps finish. A second, or SIGTERM, keeps their work ' +
    'and leaves them to other workers. With --json, each event is one object. docs/fleet.md gives the set-up.';
  static override examples = ['signalbox worker', 'signalbox worker --concurrency 8 --checks 2 --name build-3'];
  static override flags = {
    concurrency: integer({ description: 'Coders at once.', default: 2, min: 1, max: 1000, helpValue: 'N' }),
    checks: integer({ description: 'Checks at once (limits.checks).', min: 1, max: 1000, helpValue: 'N' }),
    name: string({ description: 'What logs call this worker (host and process id).', helpValue: 'NAME' }),
    address: string({ description: 'The server, if it has another address from here.', helpValue: 'HOST:PORT' }),
    remote: string({ description: 'The git remote, if it has another name here.', helpValue: 'NAME' }),
    mode: setupFlags.mode,
  };

  async run(): Promise<null> {
    const { flags } = await this.parse(Worker);
    const { repository, sender } = this.context;
    const protocol = loadProtocol(repository.root, flags.mode);
    if (!protocol.fleet)
      throw new Refusal(
        'no_fleet',
        `${PROTOCOL_PATH} names no fleet.`,
        `Add \`fleet\`; ${docsPage('fleet')} gives the set-up.`,
      );
    const { address = protocol.fleet.address, remote = protocol.fleet.remote, name, concurrency } = flags;
    if (!FLEET_ADDRESS.test(address)) throw usageError('--address must be host:port.');

    const say = (message: string): void => {
      const at = new Date().toISOString();
      if (flags.json) writeJson('worker', true, { at, message });
      else writeText(`${at} ${message}`);
    };
    const [draining, leaving] = [new AbortController(), new AbortController()];
    const leave = (): void => {
      say('leaving: running steps go to other workers');
      for (const each of [draining, leaving]) each.abort();
    };
    const drain = (): void => {
      say('finishing the running steps; Ctrl-C again leaves them to other workers');
      draining.abort();
    };
    process.on('SIGINT', () => (draining.signal.aborted ? leave() : drain()));
    for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, leave);

    const { runWorker } = await import('../fleet/worker/serve.js');
    await runWorker({
      ...{ repository, protocol, name, concurrency, say },
      fleet: { ...protocol.fleet, address, remote },
      env: sender.env,
      checks: flags.checks ?? protocol.limits.checks,
      draining: draining.signal,
      leaving: leaving.signal,
    });
    return null;
  }
}
