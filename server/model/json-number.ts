/** Every double can be written with this many digits, and some printers always use them all. */
const doubleDigits = 17;
/** The most that `toPrecision` writes. */
const maxDigits = 100;

/**
 * A decimal's magnitude in canonical form: its digits without leading or trailing zeros, and the place of the point.
 */
function normalise(decimal: string): { digits: string; point: number } {
  const [, whole = '', fraction = '', exponent = '0'] =
    /^[-+]?(\d*)\.?(\d*)(?:e([-+]?\d+))?/i.exec(decimal) ?? [];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { digits: '', point: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end -= 1;
  return { digits: all.slice(first, end), point: whole.length - first + Number(exponent) };
}

/**
 * Whether a decimal is still the same number once it has been read as a double and written again. Its spelling
 * may change: `1.0`, `1e3` and `0.10000000000000001` are kept, while `9007199254740993` and `1e999` are not.
 */
export function survivesParsing(decimal: string): boolean {
  const number = Number(decimal);
  if (!Number.isFinite(number)) return false;
  const { digits, point } = normalise(decimal);
  const equals = (other: string) => {
    const written = normalise(other);
    return written.digits === digits && written.point === point;
  };
  if (equals(String(number))) return true;

  // Other languages read a whole number exactly, and it is often an id, so no digit of it may change.
  const whole = point >= digits.length && !/e/i.test(decimal);
  if (whole || number === 0) return false;
  if (digits.length <= doubleDigits) return true;
  return digits.length <= maxDigits && equals(number.toPrecision(digits.length));
}
