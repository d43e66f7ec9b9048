import type * as z from 'zod';
import { nearest } from './nearest.js';
import { resolveProtocol } from './resolve.js';
import type { ModeFile, ProtocolFile } from './schema.js';

/** Something wrong with the value at `path`. The message is printed after the path, as in "limits.attempts is required". */
export interface Finding {
  path: PropertyKey[];
  message: string;
}

const EXPECTED: Record<string, string> = {
  string: 'text (put quotes around it)',
  array: 'a list, such as [a, b]',
  object: 'a mapping of keys to values',
  record: 'a mapping of names to values',
  int: 'a whole number',
  number: 'a number',
};

/** Words a schema issue for the person who typed the file. The issue must carry its input. */
export function explain(issue: z.core.$ZodIssue, parent: PropertyKey[] = []): Finding[] {
  const path = [...parent, ...issue.path];
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `is an unknown key; did you mean "${nearest(key, issue.message.split(' '))}"?`,
      }));
    case 'invalid_type':
      return [{ path, message: issue.input == null ? 'is required' : `must be ${EXPECTED[issue.expected]}` }];
    case 'invalid_value':
      return [{ path, message: `must be one of ${issue.values.join(', ')}` }];
    case 'invalid_key':
      return issue.issues.flatMap((inner) => explain(inner, path));
    case 'invalid_union': {
      const meant = issue.errors.find((branch) => branch.some((e) => e.code !== 'invalid_type' || e.path.length > 0));
      return meant?.flatMap((inner) => explain(inner, path)) ?? [{ path, message: issue.message }];
    }
    default:
      return [{ path, message: issue.message }];
  }
}

function conflictsUnder(file: ProtocolFile, mode: ModeFile): Finding[] {
  const rules = { ...file, ...mode };
  const protocol = resolveProtocol(file, mode);
  const findings: Finding[] = [];
  for (const role of ['coder', 'judge'] as const) {
    const settings = protocol[role];
    if (settings?.agent === 'command' && !settings.command) {
      findings.push({ path: [role, 'command'], message: 'is required with agent: command' });
    } else if (rules[role]?.command && settings?.agent !== 'command') {
      const typedHere = mode[role] ? mode[role].command : file[role]?.command;
      if (typedHere) findings.push({ path: [role, 'command'], message: 'is only used with agent: command' });
    } else if (rules[role] && !settings) {
      findings.push({ path: [role, 'agent'], message: 'is required when the coder is no model CLI' });
    }
  }
  protocol.validators.forEach(({ id, criteria }, index) => {
    if (id === 'build' && protocol.build)
      findings.push({ path: ['validators', index, 'id'], message: 'is taken by the build command; choose another id' });
    if (!criteria || protocol.judge) return;
    findings.push({ path: ['validators', index, 'criteria'], message: 'needs a judge; add judge: {agent: claude}' });
  });
  return findings;
}

/** Keys that are each well formed but do not fit together, in the file as it stands and under each of its modes. */
export function conflicts(file: ProtocolFile): Finding[] {
  const findings = conflictsUnder(file, {});
  if (findings.length > 0) return findings;
  return Object.entries(file.modes ?? {}).flatMap(([name, mode]) =>
    conflictsUnder(file, mode ?? {}).map(({ path, message }) => ({ path: ['modes', name, ...path], message })),
  );
}
