const { transformSync } = require('esbuild');

module.exports = {
  process: (source, sourcefile) =>
    transformSync(source, { loader: 'ts', format: 'esm', sourcemap: 'inline', sourcefile }),
};
