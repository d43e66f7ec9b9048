import { string as stringArg } from '@oclif/core/args';
import { boolean, option, string } from '@oclif/core/flags';
import type { Kind } from '../../machines/messages.js';
import { CHART_FORMATS, drawChart, MACHINE_NAMES, pathOf } from '../operations/charts.js';
import { SignalboxCommand, type Answer } from './cli/command.js';

export default class Chart extends SignalboxCommand {
  static override summary = 'Draw one of the state machines, or the path that a run took through it.';
  static override examples = [
    'signalbox chart task',
    'signalbox chart task --id task_0mf3 --format svg > task.svg',
    'signalbox chart plan --format json',
  ];
  static override args = {
    machine: stringArg({ description: 'The machine.', options: MACHINE_NAMES, required: true, ignoreStdin: true }),
  };
  static override flags = {
    format: option({ options: CHART_FORMATS, description: "json is for Stately's editor." })({ default: 'mermaid' }),
    id: string({
      description: "Mark the path of this job or task, of the plan or queue of this name, or of this branch's train.",
      helpValue: 'ID',
    }),
    full: boolean({ description: 'Draw every transition by itself, with its guard and actions.' }),
  };

  async run(): Promise<Answer> {
    const { args, flags } = await this.parse(Chart);
    const machine = args.machine as Kind;
    const path = flags.id === undefined ? undefined : pathOf(this.context, machine, flags.id);
    const view = await drawChart(machine, { format: flags.format, full: flags.full, path });
    return { view, text: () => (typeof view.chart === 'string' ? view.chart : JSON.stringify(view.chart, null, 2)) };
  }
}
