import base from '../../jest.config.js';

// `npm run test:fast`: the tests that need no build. `npm test` runs these too.
export default {
  ...base,
  rootDir: '../..',
  roots: ['<rootDir>/test/machines', '<rootDir>/test/unit'],
  // These two mostly wait for other programs: the docs' generator, and git with a stand-in for gh.
  testPathIgnorePatterns: ['<rootDir>/test/unit/(docs|publish).test.ts'],
};
