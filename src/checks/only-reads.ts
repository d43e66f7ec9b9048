const READER = /^\s*(?:!\s+)?(?:test|\[|true|[ef]?grep|cmp|diff|cat|ls|wc|head|tail)(?:\s|$)/;
const MAY_WRITE = /[>`()]/;

/** Whether a shell command is sure to write no file. A separator inside quotes only makes the answer more cautious. */
export const onlyReads = (command: string): boolean =>
  !MAY_WRITE.test(command) && command.split(/[;&|\n]+/).every((step) => READER.test(step));
