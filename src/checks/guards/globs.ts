import picomatch from 'picomatch';

/** Matches paths against globs. A folder stands for all that is in it, and `!glob` makes an exception. */
export function pathMatcher(globs: string[]): (path: string) => boolean {
  const listed = globs.filter((glob) => !glob.startsWith('!')).map(matcherOf);
  const excepted = globs.filter((glob) => glob.startsWith('!')).map((glob) => matcherOf(glob.slice(1)));
  return (path) => listed.some((matches) => matches(path)) && !excepted.some((matches) => matches(path));
}

function matcherOf(typed: string): (path: string) => boolean {
  const glob = typed.normalize().replace(/^\.?\/|\/$/g, '');
  if (glob === '' || glob === '.') return () => true;
  // Folders such as `app/(shop)` are meant literally. The `s` flag lets `**` cross a newline in a name.
  const folder = `${glob.replace(/\/\*\*$/, '')}/`;
  const matches = picomatch(glob.split('/').at(-1)!.includes('*') ? glob : [glob, `${glob}/**`], {
    dot: true,
    flags: 's',
  });
  return (path) => path.normalize().startsWith(folder) || matches(path.normalize());
}
