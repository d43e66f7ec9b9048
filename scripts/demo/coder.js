// Stands in for a coding agent: it gets the prompt on stdin and edits the worktree that it is started in.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const prompt = readFileSync(0, 'utf8');
const read = (file) => readFileSync(file, 'utf8');

function addModule(name, source, call, expected) {
  writeFileSync(`${name}.js`, `${source}\n`);
  writeFileSync(`${name}.test.js`, `require('node:assert').equal(require('./${name}').${call}, ${expected});\n`);
}

const TASKS = {
  async discount() {
    await sleep(800);
    addModule('discount', 'exports.discount = (cents, off) => cents - (cents * off) / 100;', 'discount(200, 50)', 100);
    return 'Added discount.js.';
  },

  // It forgets to round until it is shown the failed check.
  async tax() {
    await sleep(1200);
    const shown = prompt.includes('expected 215');
    const price = `${shown ? 'Math.round' : ''}(cents + (cents * rate) / 100)`;
    addModule('tax', `exports.tax = (cents, rate) => ${price};`, 'tax(100, 8)', 108);
    return shown ? 'I see, it must round. Fixed tax.js.' : 'Added tax.js. Everything works!';
  },

  async rename() {
    await sleep(400);
    for (const file of readdirSync('.').filter((name) => name.endsWith('.js')))
      writeFileSync(file, read(file).replaceAll(/\bformat\b/g, 'formatPrice'));
    return 'Renamed format to formatPrice, in every caller that I can see.';
  },

  // It calls whichever name its worktree has. At first that is the one which `rename` is taking away.
  async receipt() {
    const [, name] = /exports\.(\w+)/.exec(read('money.js'));
    await sleep(name === 'format' ? 3400 : 800);
    const source = `exports.receipt = (item, cents) => item + ' ' + require('./money').${name}(cents);`;
    addModule('receipt', source, "receipt('Jam', 100)", "'Jam $1.00'");
    return `Wrote receipt.js, which calls ${name}.`;
  },

  async total() {
    await sleep(2000);
    const source = "exports.total = (cents) => require('./tax').tax(require('./discount').discount(cents, 10), 8);";
    addModule('total', source, 'total(1000)', 972);
    return 'Added total.js, on top of discount.js and tax.js.';
  },

  async readme() {
    await sleep(500);
    appendFileSync('README.md', '\n## Modules\n\ndiscount, money, receipt, tax, total\n');
    return 'Listed the modules.';
  },
};

console.log(await TASKS[process.env.SIGNALBOX_TASK_NAME]());
