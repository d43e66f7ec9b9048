/** Filled in by the build. */
declare const __BUILD__: { version: string; time: number };

export const build = (): { version: string; time: number } => __BUILD__;
