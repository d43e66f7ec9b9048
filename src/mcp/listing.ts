import type { Tool as Listed, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Tool } from './tool.js';

const ANNOTATIONS: Record<Tool['effect'], ToolAnnotations> = {
  reads: { readOnlyHint: true },
  repeats: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
  starts: { readOnlyHint: false, destructiveHint: false },
  stops: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
};

/** Fields that a client needs for no decision. Replies have them, but `tools/list` leaves them out to save tokens. */
const UNLISTED = /^(usage|duration_ms|\w+_at|history|versions|notes|parent_job_id|title)$/;

function outline(field: z.core.$ZodType): { type?: string | string[]; enum?: unknown[] } {
  if (field instanceof z.ZodOptional) return outline(field.unwrap());
  if (field instanceof z.ZodNullable) {
    const { type } = outline(field.unwrap());
    return type ? { type: [type, 'null'].flat() } : {};
  }
  if (field instanceof z.ZodEnum) return { type: 'string', enum: field.options };
  const { type } = field._zod.def;
  return ['string', 'number', 'boolean', 'array', 'object'].includes(type) ? { type } : {};
}

/**
 * A view's main fields. Whole schemas would cost a model tens of thousands of tokens.
 * None is required, since clients check a refusal against this schema too.
 */
function outputSchema({ shape }: z.ZodObject): Listed['outputSchema'] {
  const fields = Object.entries<z.core.$ZodType>(shape)
    .filter(([name]) => !UNLISTED.test(name))
    .map(([name, field]) => [name, outline(field)] as const);
  return { type: 'object', properties: Object.fromEntries(fields) };
}

function inputSchema(input: z.ZodObject): Listed['inputSchema'] {
  const { $schema, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return schema as Listed['inputSchema'];
}

/** A tool as `tools/list` gives it. */
export function listed({ name, description, effect, input, output, panel }: Tool): Listed {
  return {
    name,
    description,
    inputSchema: inputSchema(input),
    outputSchema: outputSchema(output),
    annotations: ANNOTATIONS[effect],
    ...(panel && { _meta: { ui: { resourceUri: panel } } }),
  };
}
