import base from '../../jest.config.js';

// `npm run test:fast`: the tests that need no build. `npm test` runs these too.
export default {
  ...base,
  rootDir: '../..',
  roots: ['<rootDir>/test/machines', '<rootDir>/test/unit'],
  // These spend their time on other programs and on servers.
  testPathIgnorePatterns: ['<rootDir>/test/unit/(decisions|docs|git-reader|guards|notify|output|publish).test.ts'],
};
