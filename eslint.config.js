import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// Each layer of src/ may import the layers below it, and machines/.
const layers = [
  ['commands'],
  ['mcp'],
  ['web'],
  ['operations'],
  ['supervisor'],
  ['effects'],
  ['submission'],
  ['fleet'],
  ['work'],
  ['store', 'git', 'forges', 'agents', 'checks', 'plans', 'config', 'notify', 'charts'],
  ['system'],
];

const forbid = (regex, message) => ({ 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] });

const importDirection = layers.slice(1).map((folders, index) => ({
  files: folders.map((folder) => `src/${folder}/**`),
  rules: forbid(
    `^(\\.\\./)+(${layers
      .slice(0, index + 1)
      .flat()
      .join('|')})/`,
    'Imports point down the layers; see docs/architecture.md.',
  ),
}));

export default defineConfig(
  { ignores: ['**/dist/', '.cache/', 'test/fixtures/'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['**/*.{js,cjs,mjs}'],
    rules: { 'no-undef': 'off', '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['src/**/*.{ts,tsx}', 'machines/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  importDirection,
  {
    files: ['machines/**'],
    rules: {
      ...forbid('^(?!xstate$|zod/mini$|\\.)|/src/', 'Machines are pure: no I/O and nothing from src/.'),
      'no-restricted-globals': ['error', 'Date', 'process', 'setTimeout', 'fetch', 'crypto', 'performance'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
);
