// The words of a search, which match at the start of a word.

const MOST_WORDS = 8;

export const wordsOf = (text) => (text.match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, MOST_WORDS);

export const startsOf = (words) => new RegExp(`(?<![\\p{L}\\p{N}])(${words.join("|")})`, "iu");

export const hasAll = ({ title, content }, words) =>
  words.every((word) => startsOf([word]).test(`${title ?? ""} ${content}`));
