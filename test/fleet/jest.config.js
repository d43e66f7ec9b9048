import root from '../../jest.config.js';

export default {
  ...root,
  rootDir: '../..',
  roots: ['<rootDir>/test/fleet'],
  testPathIgnorePatterns: ['/node_modules/'],
  // The tests mostly wait for time-outs to pass, so all files run at once.
  maxWorkers: 3,
  testTimeout: 240_000,
};
