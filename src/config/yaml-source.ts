import { isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { messageOf } from '../system/errors.js';

export interface LineProblem {
  line: number;
  message: string;
}

export interface YamlSource {
  data: unknown;
  problems: LineProblem[];
  /** The line of the key at `path`, or of its nearest ancestor that the file has. */
  lineOf: (path: PropertyKey[]) => number;
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.source === key) : undefined;
    const marker = isSeq(node) ? node.items[Number(key)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** Reads the protocol's YAML. Outside `limits`, values stay as typed: `test: true` is a command, `base: 1.10` a branch. */
export function readYaml(source: string): YamlSource {
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replaceAll(/\r\n?/g, '\n'), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
  });
  const lineAt = (offset = 0): number => Math.max(1, lineCounter.linePos(offset).line);
  const problems = document.errors.map((error) => {
    const line = lineAt(error.pos[0]);
    const tabbed = /^ *\t/.test(source.split(/\r\n?|\n/)[line - 1] ?? '');
    return { line, message: tabbed ? 'indent with spaces, not tabs' : error.message };
  });
  const anchors = new Set<string | undefined>();
  let data: unknown;
  try {
    visit(document, {
      Alias(_, node) {
        if (anchors.has(node.source)) return;
        problems.push({ line: lineAt(node.range?.[0]), message: 'put quotes around a value that starts with *' });
      },
      Collection: (_, node) => void anchors.add(node.anchor),
      Scalar(_, node, ancestors) {
        anchors.add(node.anchor);
        // YAML would drop the `!` of `test: ! grep TODO src`, and so turn the check round.
        if (node.tag?.startsWith('!')) {
          problems.push({ line: lineAt(node.range?.[0]), message: 'put quotes around a value that starts with !' });
        }
        if (node.type === 'PLAIN' && node.source?.includes('\u00a0')) {
          problems.push({ line: lineAt(node.range?.[0]), message: 'replace the no-break space with an ordinary one' });
        }
        const isLimit = ancestors.some((item) => isPair(item) && isScalar(item.key) && item.key.value === 'limits');
        if (!isLimit && ['boolean', 'number'].includes(typeof node.value)) node.value = node.source;
      },
    });
    if (problems.length === 0) data = document.toJS() ?? {};
  } catch (error) {
    problems.push({ line: 1, message: messageOf(error) });
  }
  return { data, problems, lineOf: (path) => lineAt(offsetOf(document, path)) };
}
