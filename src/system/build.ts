import { fileURLToPath } from 'node:url';

/** Filled in by the build. */
declare const __BUILD__: { version: string; time: number };

export const build = (): { version: string; time: number } => __BUILD__;

/** Where a page of the manual is installed: beside the folder of the bundle. */
export const docsPage = (name: string): string => fileURLToPath(new URL(`../docs/${name}.md`, import.meta.url));
