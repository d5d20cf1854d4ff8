const cents = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const fractions = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'USD',
  maximumSignificantDigits: 2,
});

/** An amount below a cent keeps its first digits, so that it does not read as nothing. */
export const dollars = (amount: number) => (amount > 0 && amount < 0.01 ? fractions : cents).format(amount);

const exact = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD', maximumFractionDigits: 12 });

/** For an amount that a person set, which must read as it was typed. */
export const exactDollars = (amount: number) => exact.format(amount);
