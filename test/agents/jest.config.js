import root from '../../jest.config.js';

export default {
  ...root,
  rootDir: '../..',
  roots: ['<rootDir>/test/agents'],
  testPathIgnorePatterns: ['/node_modules/'],
  modulePathIgnorePatterns: [],
  testTimeout: 180_000,
};
