// The words of a search, as they are marked in a text.

const MOST_WORDS = 16;
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]/u;
const PIECE = /\p{RI}{2}|\p{Extended_Pictographic}|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const SPACED_LETTER = `(?!${UNSPACED.source})[\\p{L}\\p{N}]`;

const isSpaced = (word) => /^[\p{L}\p{N}]/u.test(word) && !UNSPACED.test(word);

/** Short ones, such as "of" and "の", are left out unless there are no others. */
export function wordsOf(text) {
  const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)];
  const words = segments.flatMap(({ segment }) => segment.match(PIECE) ?? []).slice(0, MOST_WORDS);
  const telling = words.filter((word) => (isSpaced(word) ? word.length > 2 : !/^\p{sc=Hira}$/u.test(word)));
  return telling.length ? telling : words;
}

/** A word matches at the start of one, or anywhere if its script has no spaces. An emoji takes in its modifiers. */
export function startsOf(words) {
  const longestFirst = words.toSorted((a, b) => b.length - a.length);
  const each = longestFirst.map((word) => (isSpaced(word) ? `(?<!${SPACED_LETTER})${word}` : word));
  return new RegExp(`((?:${each.join("|")})(?:[\\p{M}\\p{Emoji_Modifier}]|\\u200d.)*)`, "iu");
}
