import type { CommandEntry } from '../cli/manual.js';

/** For the words typed so far, without flags, what may follow. A flag's own values are under "<command> --flag". */
function choices(commands: CommandEntry[]): Map<string, string[]> {
  const table = new Map<string, string[]>();
  const add = (typed: string, words: readonly string[]): void =>
    void table.set(typed, [...new Set([...(table.get(typed) ?? []), ...words])]);
  for (const { name, args, flags } of commands) {
    const [first = '', second] = name.split(' ');
    add('', [first]);
    if (second) add(first, [second]);
    add(name, [...(args[0]?.options ?? []), ...flags.map((flag) => `--${flag.name}`), '--help']);
    for (const flag of flags) if (flag.type === 'option') add(`${name} --${flag.name}`, flag.options ?? []);
  }
  return table;
}

/** Longest first, so that the first pattern to match is the right one. */
const rows = (commands: CommandEntry[]): [string, string[]][] =>
  [...choices(commands)].sort(([a], [b]) => b.length - a.length);

function patternOf(typed: string): string {
  const [command = '', flag] = typed.split(' --');
  if (flag) return `'${command} '*'--${flag} '`;
  return command ? `'${command} '*` : `''`;
}

const bash = (commands: CommandEntry[]): string => `_signalbox() {
  local typed= words= at
  for ((at = 1; at < COMP_CWORD; at++)); do typed+="\${COMP_WORDS[@]:$at:1} "; done
  case $typed in
${rows(commands)
  .map(([typed, words]) => `    ${patternOf(typed)}) words='${words.join(' ')}' ;;`)
  .join('\n')}
  esac
  COMPREPLY=($(compgen -W "$words" -- "\${COMP_WORDS[@]:$COMP_CWORD:1}"))
}
complete -o default -F _signalbox signalbox`;

const fish = (commands: CommandEntry[]): string => `function __signalbox
  set -l typed (string join '' -- (commandline -opc)[2..]' ')
  switch "$typed"
${rows(commands)
  .map(
    ([typed, words]) => `    case '${patternOf(typed).replaceAll("'", '')}'\n      printf '%s\\n' ${words.join(' ')}`,
  )
  .join('\n')}
  end
end
complete -c signalbox -a '(__signalbox)'`;

export const COMPLETIONS = {
  bash,
  zsh: (commands: CommandEntry[]): string => `autoload -U bashcompinit && bashcompinit\n${bash(commands)}`,
  fish,
};
