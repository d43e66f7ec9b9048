import root from '../../jest.config.js';

export default {
  ...root,
  rootDir: '../..',
  roots: ['<rootDir>/test/faults'],
  testPathIgnorePatterns: ['/node_modules/'],
  // The tests mostly wait on processes, so they use every core.
  maxWorkers: '100%',
  testTimeout: 120_000,
};
