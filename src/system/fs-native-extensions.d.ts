// The version is pinned: 1.6.0, which brings its own types, crashes Node.js 20 as it loads.
declare module 'fs-native-extensions' {
  export function tryLock(fd: number): boolean;
  export function trimSync(fd: number, offset: number, length: number): void;
}
