import { stripVTControlCharacters } from 'node:util';

const MAX_PROSE = 8000;

/** What a tool call is about, under the names that the CLIs give it, most telling first. */
const SUBJECTS = ['command', 'pattern', 'file_path', 'filePath', 'dir_path', 'path', 'url', 'query', 'description'];

function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Splits a model's text into lines, without the escapes and control characters that a terminal would act on. */
export function prose(text: string): string[] {
  return stripVTControlCharacters(clip(text, MAX_PROSE))
    .split('\n')
    .map((line) => line.replace(/\p{Cc}/gu, ' ').trimEnd())
    .filter(Boolean);
}

export function oneLine(text: string, length = 200): string {
  return clip(prose(text).join(' ').replace(/ +/g, ' ').trim(), length);
}

export function toolStep(tool: string, input: Record<string, unknown>, cwd: string): string {
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  return oneLine(`> ${tool} ${subject.replaceAll(`${cwd}/`, '')}`);
}

export function problemStep(message: string): string {
  return oneLine(`! ${message}`, 400);
}
