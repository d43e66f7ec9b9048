import { posix } from 'node:path';
import * as z from 'zod';
import { DELIVERIES, POLICIES } from '../../machines/schemas.js';
import { parseTimeout, TIMEOUT_FORMAT } from './duration.js';
import { staysInside } from './paths.js';
import { AGENTS, FLEET_ADDRESS } from './protocol.js';

/** The names under which the engine reports its own gates and guards. */
const GATES = ['test', 'scope', 'hygiene', 'test-integrity', 'criteria', 'receipt'];

/** A mapping that takes no other keys. Its error message lists the valid keys, so that `explain` can suggest the nearest. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const validKeys = Object.keys(shape).join(' ');
  return z.strictObject(shape, { error: (issue) => (issue.code === 'unrecognized_keys' ? validKeys : undefined) });
}

/** A key with no value, as left by commenting out its entries, counts as not given. */
function optional<Type extends z.ZodType>(type: Type, description: string): z.ZodOptional<z.ZodNullable<Type>> {
  return type.nullish().describe(description);
}

const text = z.string().regex(/\S/, 'must not be empty');
const name = z.string().regex(/^[A-Za-z0-9][\w.@/-]{0,99}$/, 'must be a short name of letters, digits and . _ - / @');
const inside = text.refine(staysInside, 'must be relative to the repository and stay inside it');
const globs = z.array(inside);
const copied = inside.refine(
  (path) => !/^(?:\.\/?$|\.git(?:\/|$))/i.test(posix.normalize(path)),
  'must not be the whole repository or its .git folder',
);
const count = (least: number): z.ZodNumber => z.int().min(least, `must be at least ${least}`);
const timeout = z.union([z.string(), z.number()], `must be ${TIMEOUT_FORMAT}`).transform((value, context) => {
  const duration = parseTimeout(String(value));
  if (duration === null) context.addIssue(`must be ${TIMEOUT_FORMAT}`);
  return duration;
});

const agentKeys = {
  model: optional(text, "The model. Default: the agent's own."),
  efforts: optional(z.record(text, text), "Maps a task's Effort to a model."),
  command: optional(text, 'With agent: command, the program to run. It reads its prompt on stdin.'),
};
const coder = section({ agent: z.enum(AGENTS).describe('The agent that writes the code.'), ...agentKeys });
const judge = section({
  agent: optional(z.enum(AGENTS).exclude(['external']), "Default: the coder's agent."),
  ...agentKeys,
});

const validator = section({
  id: name.refine((id) => !GATES.includes(id), `must not be the name of a built-in gate (${GATES.join(', ')})`),
  phase: optional(z.enum(['pre', 'post']), 'pre judges the spec, post (default) judges the work.'),
  severity: optional(z.enum(['warn', 'blocker']), 'What a failure counts as. Default: blocker.'),
  command: optional(text, 'Passes with exit 0.'),
  criteria: optional(z.array(text).min(1, 'must not be empty'), 'Statements that the judge model checks.'),
}).refine((entry) => !entry.command !== !entry.criteria, 'needs either command or criteria, and not both');

const validators = z.array(validator).superRefine((entries, context) => {
  const seen = new Set<string>();
  entries.forEach(({ id }, index) => {
    if (seen.has(id)) context.addIssue({ code: 'custom', path: [index, 'id'], message: `must be unique: "${id}"` });
    seen.add(id);
  });
});

const rules = {
  judge: optional(judge, "Runs model validators, heal and diagnosis. Default: the coder's settings."),
  env: optional(
    z.array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, without a value')),
    'Variables passed to commands although they look like secrets.',
  ),
  prepare: optional(
    z.union(
      [text, section({ command: text, inputs: optional(globs, 'Run again only when these files differ.') })],
      'must be a command, or a mapping with command and inputs',
    ),
    'Installs what a fresh worktree needs.',
  ),
  copy: optional(z.array(copied), 'Ignored files that worktrees need. They are never committed.'),
  build: optional(text, 'Runs for every tree, after prepare and before any hint, validator or test.'),
  test: optional(text, 'The command that every change must pass.'),
  app: optional(text, 'Started in the worktree for [http:] hints, on $SIGNALBOX_PORT.'),
  validators: optional(validators, 'Commands and model judges that vote on a spec or on the work.'),
  policy: optional(z.enum(POLICIES), 'How many validators must pass. Default: unanimous.'),
  protected: optional(globs, 'Paths that no task may change.'),
  allow_secrets: optional(globs, 'Paths that may hold text that looks like a secret.'),
  modules: optional(
    z.record(name, section({ paths: globs.min(1, 'must not be empty'), test: optional(text, 'Its own tests.') })),
    'Named parts of the repository that a task can be confined to.',
  ),
  delivery: optional(z.enum(DELIVERIES), 'Where passed work goes. Default: branch.'),
  base: optional(
    z.string().regex(/^[^-\s]\S*$/, 'must be the name of a branch'),
    'Default: the branch checked out at submission.',
  ),
  confinement: optional(z.enum(['auto', 'required', 'off']), 'Whether coders run in a sandbox. Default: auto.'),
  fleet: optional(
    section({
      address: z.string().regex(FLEET_ADDRESS, 'must be host:port').describe('host:port of the server.'),
      namespace: optional(text, 'Default: default.'),
      task_queue: optional(text, 'Default: signalbox.'),
      remote: optional(z.string().regex(/^[^-\s]/, 'must be a git remote'), 'Carries the commits. Default: origin.'),
      worker_timeout: optional(timeout, "A silent worker's step goes to another after this. Default: 1m."),
      wait_timeout: optional(timeout, 'How long a step waits while there is no server or no worker. Default: 10m.'),
    }),
    'Runs coders and checks on other machines.',
  ),
  limits: optional(
    section({
      concurrency: optional(count(1), 'Coders at once. Default: 4.'),
      checks: optional(count(1), 'Checks at once. Default: 4.'),
      attempts: optional(count(1), 'Coder runs before a task halts. Default: 3.'),
      reworks: optional(count(0), 'Returns to the coder after a conflict or a red combination. Default: 2.'),
      retries: optional(count(0), 'Retries in a row that may end in the same halt. Default: 2.'),
      agent_timeout: optional(timeout, 'For one coder run. Default: 30m.'),
      silence_timeout: optional(timeout, 'For a coder that prints nothing. Default: 10m.'),
      check_timeout: optional(timeout, 'For one check. Default: 10m.'),
      budget_usd: optional(z.number().positive('must be above 0'), 'Per top-level job. Default: none.'),
    }),
    'Bounds on parallel work, attempts, time and cost.',
  ),
};

const mode = section({ coder: coder.partial().optional(), ...rules });

export const protocolSchema = section({
  coder,
  ...rules,
  modes: optional(z.record(name, mode.nullable()), 'Named overrides of the other keys, chosen with --mode.'),
}).meta({ title: 'Signalbox protocol' });

export type ProtocolFile = z.output<typeof protocolSchema>;
export type ModeFile = z.output<typeof mode>;

/** The schema for editors, as shipped in schema/protocol.schema.json. */
export function protocolJsonSchema(): Record<string, unknown> {
  return z.toJSONSchema(protocolSchema, { io: 'input', target: 'draft-7' });
}
