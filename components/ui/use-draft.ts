import { useState } from 'react';
import { tabStorage } from './tab-storage';

/**
 * What a person has typed into a form. It outlasts the form's closing and a reload, until `discard` is called.
 * `subject` says what the form is about, so that text meant for one task is not offered for another.
 */
export function useDraft<Draft>(subject: unknown[], blank: Draft) {
  const name = `draft ${JSON.stringify(subject)}`;
  const [typed, setTyped] = useState(() => tabStorage.get<Draft>(name));
  const draft = { ...blank, ...typed };

  function keep(next: Draft | undefined) {
    tabStorage.set(name, next);
    setTyped(next);
  }

  return {
    draft,
    touched: typed !== undefined,
    change: (fields: Partial<Draft>) => keep({ ...draft, ...fields }),
    discard: () => keep(undefined),
  };
}
