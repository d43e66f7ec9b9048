import * as z from 'zod';
import { load } from '../load.js';
import { code, table } from './markdown.js';

const EFFECTS = { reads: 'Read-only.', repeats: 'Safe to send twice.', starts: '', stops: '' };

function typeOf({ type, enum: values, items }) {
  if (values) return values.map(code).join(', ');
  if (type !== 'array') return type;
  return `list of ${items.properties ? code(`{${Object.keys(items.properties).join(', ')}}`) : `${items.type}s`}`;
}

function section({ name, description, effect, input, output }) {
  const { properties, required = [] } = z.toJSONSchema(input, { io: 'input' });
  const rows = Object.entries(properties).map(([key, schema]) => [
    code(key),
    typeOf(schema),
    [required.includes(key) && 'Required.', schema.description].filter(Boolean).join(' '),
  ]);
  return [
    `## ${name}`,
    `${description} ${EFFECTS[effect]}`,
    rows.length > 0 ? table(['Argument', 'Type', 'Notes'], rows) : 'It takes no arguments.',
    `Gives ${Object.keys(output.shape).map(code).join(', ')}.`,
  ];
}

export async function toolsPage() {
  const [{ TOOLS }, { RESOURCES, JOB_TEMPLATE }] = await Promise.all(
    ['src/mcp/tools/index.ts', 'src/mcp/resources.ts'].map(load),
  );
  const resources = [...RESOURCES, JOB_TEMPLATE].map((each) => [code(each.uri ?? each.uriTemplate), each.description]);
  return [
    '# MCP tools',
    'The tools and resources of `signalbox serve`. [Running unattended](unattended.md) explains the loop and the replies.',
    ...TOOLS.flatMap(section),
    '## Resources',
    table(['URI', 'Holds'], resources),
  ].join('\n\n');
}
