/** The repository that the demo starts from. */
export const SHOP = {
  'package.json': '{ "type": "commonjs" }\n',
  'README.md': '# Shop\n',
  'money.js': "exports.format = (cents) => '$' + (cents / 100).toFixed(2);\n",
  'money.test.js': "require('node:assert').equal(require('./money').format(250), '$2.50');\n",

  'test.js': `for (const file of require('node:fs').readdirSync('.').filter((name) => name.endsWith('.test.js'))) {
  try {
    require('./' + file);
  } catch (error) {
    console.log(file + ': ' + error.message);
    process.exitCode = 1;
  }
}
`,

  'check.js': `// node check.js <module> <arguments…> <expected>
const [name, ...words] = process.argv.slice(2);
const expected = words.pop();
let got;
try {
  got = String(require('./' + name)[name](...words.map((word) => Number(word) || word)));
} catch (error) {
  got = 'an error: ' + error.message.split('\\n')[0];
}
if (got !== expected) {
  console.log('expected ' + expected + ', got ' + got);
  process.exitCode = 1;
}
`,
};
