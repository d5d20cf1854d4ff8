const plain = /^[\w@%+:,./-][\w@%+=:,./-]*$/;

/** Words as a POSIX shell must be given them, so that none is split, expanded or run. */
export const shellWords = (words: string[]) =>
  words.map((word) => (plain.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
