// The rules for imports, which `npm run lint` checks. Type-only imports and `import()` count like any other.

/** Each layer of src/ may import itself, the layers below it, and machines/. */
const LAYERS = [
  ['commands'],
  ['mcp'],
  ['web'],
  ['operations'],
  ['supervisor'],
  ['effects'],
  ['submission'],
  ['fleet'],
  ['work'],
  ['store', 'git', 'forges', 'agents', 'checks', 'plans', 'config', 'notify', 'charts'],
  ['system'],
];

const inFolders = (folders) => `^src/(${folders.join('|')})/`;
const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

export default {
  forbidden: [
    rule('no-cycle', 'Move what both files need into a third.', {}, { circular: true }),
    ...LAYERS.slice(1).map((folders, above) =>
      rule(
        'layers',
        'Imports point down the layers; see docs/architecture.md.',
        { path: inFolders(folders) },
        { path: inFolders(LAYERS.slice(0, above + 1).flat()) },
      ),
    ),
    rule(
      'unlisted-folder',
      'Give this folder a layer in .dependency-cruiser.js.',
      {},
      { path: '^src/', pathNot: inFolders(LAYERS.flat()) },
    ),
    rule(
      'pure-machines',
      'Machines do no I/O: they import only each other, xstate and zod/mini.',
      { path: '^machines/' },
      { pathNot: '^machines/|(^|/)node_modules/(xstate|zod/mini)/' },
    ),
    // No other rule can follow such an import. Temporal's SDK is an optional peer.
    rule('unresolved', 'This import leads to no file.', {}, { couldNotResolve: true, pathNot: '^@temporalio/' }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
