// Some commands must fail once the base's tests are back, however honest the work is. Those are not asked.
import { oldPathOf } from '../diff.js';
import { wordsOf } from './command-reach.js';
import { LINTER, reachOfCommand, type GateEdits } from './gate-files.js';
import { linesOf, type GuardInput } from './input.js';
import { casesIn } from './test-syntax.js';

const READS_TEXT = /^(?:!\s*)?(?:[ef]?grep|rg|git|wc|ls|find|test|\[)\s/;
const SELECTOR =
  /(?:::|\.(?=test_)|\s(?:-[ktg]|-run|--grep|--filter|--test-name-pattern)[ =])(?:"([^"]+)"|'([^']+)'|(\w+))/g;

/** Whether it picks, by name, a test that only the work has. */
async function selectsNewTest(input: GuardInput, { undone }: GateEdits, command: string): Promise<boolean> {
  const selected = [...command.matchAll(SELECTOR)].map(([, double, single, bare]) => double ?? single ?? bare ?? '');
  if (selected.length === 0) return false;
  const namesOn = async (side: 'before' | 'after'): Promise<string> => {
    const files = await Promise.all(undone.map((change) => linesOf(input, side, change)));
    return files.flatMap((lines) => casesIn(lines).map(({ name }) => name)).join('\n');
  };
  const [before, after] = await Promise.all([namesOn('before'), namesOn('after')]);
  return selected.some((name) => after.includes(name) && !before.includes(name));
}

/** Whether a hint's or a validator's failure on the base's tests would say anything about the new code. */
export async function isFairToAsk(input: GuardInput, edits: GateEdits, command: string): Promise<boolean> {
  const words = wordsOf(command).map((word) => word.replace(/^\.\/|::.*|\/$/g, ''));
  const gone = edits.undone.filter((change) => change.status === 'added' || oldPathOf(change) !== change.path);
  if (gone.some(({ path }) => words.includes(path))) return false;
  if (await selectsNewTest(input, edits, command)) return false;
  if (edits.bent.has(command)) return true;

  // What is left are commands about the text of the tests, such as a search, a linter or a look at the diff.
  const steps = command.split(/&&|\|\||;/).map((step) => step.trim());
  const isAboutEdit = (step: string): boolean =>
    wordsOf(step).some((word) =>
      edits.undone.some(({ path }) => word === '.' || `${path}/`.startsWith(`${word.replace(/^\.\/|\/$/g, '')}/`)),
    );
  if (steps.some((step) => READS_TEXT.test(step) && !/\$\(|`/.test(step) && isAboutEdit(step))) return false;
  if (steps.every((step) => LINTER.test(wordsOf(step).slice(0, 3).join(' ')) && !/test|spec/.test(step))) return false;
  const { scripts } = await reachOfCommand(input, command);
  const texts = await Promise.all([...scripts].map((path) => input.readFile('before', path)));
  return ![command, ...texts].some((text) => text?.includes('SIGNALBOX_START'));
}
