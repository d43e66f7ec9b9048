import { integer } from '@oclif/core/flags';
import { serveDashboard } from '../web/dashboard.js';
import { SignalboxCommand, type Answer } from './cli/command.js';

export default class Dashboard extends SignalboxCommand {
  static override summary = 'Serve a live, read-only page of what runs, what waits and why.';
  static override description = 'It listens on loopback, and the address that it prints holds the token.';
  static override examples = ['signalbox dashboard', 'signalbox dashboard --port 4180'];
  static override flags = {
    port: integer({ description: 'The port. By default, a free one.', min: 0, max: 65535, helpValue: 'N' }),
  };

  /** The server keeps the process alive after the answer is printed. */
  async run(): Promise<Answer> {
    const { flags } = await this.parse(Dashboard);
    const { url, port } = await serveDashboard(this.context, flags.port);
    return { view: { url, port }, text: () => `${url}\nCtrl-C stops the dashboard. Jobs go on without it.` };
  }
}
