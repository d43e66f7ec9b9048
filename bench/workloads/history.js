import { fabricateHistory } from '../support/history.js';
import { median, milliseconds } from '../support/numbers.js';
import { CLI, inScratch } from '../support/scratch.js';

const ROUNDS = 21;
/** A page of `job list` is full at this size, so both sizes print the same. */
const SHORT_HISTORY = 20;

const COMMANDS = {
  'job status': (id) => ['job', 'status', id],
  'job list': () => ['job', 'list'],
  status: () => ['status'],
};

export default function history({ sized, report }) {
  const count = sized(100_000);
  return inScratch({}, (short) =>
    inScratch({}, async (long) => {
      const ids = [await fabricateHistory(short, SHORT_HISTORY), await fabricateHistory(long, count)];
      for (const [name, args] of Object.entries(COMMANDS)) {
        // The three take turns, so that the machine's moods reach them alike.
        const rounds = Array.from({ length: ROUNDS }, () => [
          short.run(process.execPath, ['-e', '0']).seconds,
          ...[short, long].map((scratch, at) => scratch.run(process.execPath, [CLI, ...args(ids[at])]).seconds),
        ]);
        const [bare, few, many] = [0, 1, 2].map((at) => median(rounds.map((round) => round[at])));
        const title = `${name} at ${count} jobs, ${milliseconds(many)}`;
        report(`${title}: against node -e 0, ${milliseconds(bare)}`, many / bare, { most: 5 });
        report(`${title}: against ${SHORT_HISTORY} jobs, ${milliseconds(few)}`, many / few, { most: 1.2 });
      }
    }),
  );
}
