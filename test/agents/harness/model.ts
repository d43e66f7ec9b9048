import { LLMock } from '@copilotkit/aimock';

export type Reply =
  { say: string } | { tool: string; input: object } | { status: number; message: string; type?: string };

function response(reply: Reply) {
  if ('status' in reply) return { status: reply.status, error: { message: reply.message, type: reply.type } };
  const usage = {
    ...{ input_tokens: 100, prompt_tokens: 100, promptTokenCount: 100 },
    ...{ output_tokens: 20, completion_tokens: 20, candidatesTokenCount: 20 },
    ...{ total_tokens: 120, totalTokenCount: 120 },
  };
  if ('say' in reply) return { content: reply.say, usage };
  return { toolCalls: [{ name: reply.tool, arguments: JSON.stringify(reply.input) }], usage };
}

/** A model server on loopback that speaks every provider's format. */
export async function startModel() {
  const server = new LLMock({ port: 0, host: '127.0.0.1' });
  /** The messages of each request, as JSON: the prompt and the results of tools. */
  const requests: string[] = [];
  let answer: (messages: string) => Reply = () => ({ status: 400, message: 'Nothing is scripted.' });
  server.on({ predicate: () => true }, (request) => {
    requests.push(JSON.stringify(request.messages));
    return response(answer(requests.at(-1)!));
  });
  await server.start();
  return {
    url: server.url,
    requests,
    /** Gives these replies in order, and the last one from then on. */
    script(...replies: Reply[]) {
      answer = () => (replies.length > 1 ? replies.shift()! : replies[0]!);
    },
    /** Works out each reply from the request. */
    respond(reply: typeof answer) {
      answer = reply;
    },
    stop: () => server.stop(),
  };
}
