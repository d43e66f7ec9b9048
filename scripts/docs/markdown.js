const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;

export const table = (headings, rows) => [headings, headings.map(() => '-'), ...rows].map(row).join('\n');
export const code = (text) => (text ? `\`${text}\`` : '');
export const fenced = (language, text) => `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;
