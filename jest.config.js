export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // These suites need large installs and have commands of their own.
  testPathIgnorePatterns: ['/node_modules/', '<rootDir>/test/(agents|web|fleet|faults|torture|package)/'],
  modulePathIgnorePatterns: ['<rootDir>/test/(agents|fleet)/node_modules'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': '<rootDir>/test/support/transform.cjs' },
  // The tests mostly wait on processes, so they use every core.
  maxWorkers: '100%',
  testTimeout: 60_000,
};
