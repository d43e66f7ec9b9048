// What a coder leaves behind by accident, and what would stay in the history for ever.

export const LARGEST_NEW_FILE_MB = 10;

const INSTALLED =
  /^(?:.*?\/)??(?:node_modules|bower_components|jspm_packages|\.pnpm-store|\.venv|\.tox|\.nox|__pypackages__|site-packages|vendor\/bundle)(?=\/)/s;
/** A virtualenv or a conda environment may have any name, and is known by these. */
const ENVIRONMENT = /^(.+)\/(?:pyvenv\.cfg|conda-meta\/history)$/s;
/** Tests of resolvers and bundlers keep such folders on purpose. */
const FIXTURE = /(?:^|\/)(?:_*fixtures?_*|testdata)\//;

export const isBelow = (folder: string, path: string): boolean => path.startsWith(`${folder}/`);

/** The outermost folders of installed packages that hold any of these paths. */
export function installersFolders(paths: string[]): string[] {
  const found = paths.flatMap((path) => ENVIRONMENT.exec(path)?.[1] ?? INSTALLED.exec(path)?.[0] ?? []);
  const folders = [...new Set(found)].filter((folder) => !FIXTURE.test(folder));
  return folders.filter((folder) => !folders.some((other) => isBelow(other, folder)));
}

export const strayFolder = (folder: string): string =>
  `${folder}/ holds installed packages. Delete it, or ignore it and take it out with \`git rm -r --cached\`.`;

export const strayFile = (path: string, bytes: number): string =>
  `${path} is a new file of ${Math.ceil(bytes / 2 ** 20)} MB, over the limit of ${LARGEST_NEW_FILE_MB} MB. ` +
  'Delete it. A task that is to add such a file must name its path.';
