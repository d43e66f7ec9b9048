import { plain } from '../../system/text.js';

const STYLES = [
  [/^✓ .*/gm, 32],
  [/^✗ .*/gm, 31],
  [/^! .*/gm, 33],
  [/^(?:Next|Running|Waiting for someone|Recent):$/gm, 1],
] as const;

/** Whether lines can be coloured and redrawn. */
export const isLive = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== 'dumb';

/** Strips escapes, which a coder's output may hold, and only then adds our own colours. */
export function writeText(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  if (!text) return;
  const safe = plain(text.endsWith('\n') ? text : `${text}\n`);
  const styles = isLive(stream) && !process.env.NO_COLOR ? STYLES : [];
  stream.write(styles.reduce((rest, [lines, code]) => rest.replace(lines, `\x1b[${code}m$&\x1b[0m`), safe));
}

export function writeJson(command: string, ok: boolean, view: object): void {
  const answer = { schema: `signalbox.${command.replaceAll(' ', '.')}.v1`, ok, ...view };
  process.stdout.write(`${JSON.stringify(answer, null, process.stdout.isTTY ? 2 : 0)}\n`);
}
