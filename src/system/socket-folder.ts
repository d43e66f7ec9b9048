/** A socket's path may be only about 100 bytes long, so it cannot lie in the repository. Confinement hides this folder. */
export function socketFolder(): string {
  return `/tmp/signalbox-${process.getuid?.() ?? 0}`;
}
