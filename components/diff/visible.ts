/** Spells out the characters that would hide or reorder code on a page, so that a reviewer reads what will run. */
export const visible = (text: string) =>
  text.replace(
    /(?!\t)[\p{Cc}\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) =>
      character === '\r'
        ? '␍'
        : `‹U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}›`,
  );
