import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Pack } from './pack.js';

/** Filled in by the build. */
declare const __BUILD__: { version: string; time: number };
/** Undefined where the sources run without a build, as in `npm run inspect` and unit tests. */
declare const __PACK__: Pack | undefined;

const pack = typeof __PACK__ === 'undefined' ? null : __PACK__;

export const build = (): { version: string; time: number } => __BUILD__;

/** Whether an upgrade or a rebuild has removed or overwritten the files that this process started from. */
export const isInstallReplaced = (): boolean => pack?.isReplaced() ?? false;

/** A file of this build, even after an upgrade. `path` is from the bundle's folder, and listed in `scripts/build.js`. */
export const packedText = (path: string): string =>
  pack?.read(path) ?? readFileSync(new URL(path, import.meta.url), 'utf8');

/** Where a page of the manual is installed: beside the folder of the bundle. */
export const docsPage = (name: string): string => fileURLToPath(new URL(`../docs/${name}.md`, import.meta.url));
