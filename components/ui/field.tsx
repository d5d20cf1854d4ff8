'use client';

import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { cloneElement, type ComponentProps, type ReactElement, type ReactNode, useId } from 'react';

// Below 16 px, a phone zooms in on a field when it is tapped.
export const control =
  'rounded-md border border-edge bg-raised px-2.5 text-ink placeholder:text-faint focus-visible:-outline-offset-1 pointer-coarse:text-[16px]';

interface FieldProps {
  label: string;
  hint?: ReactNode;
  className?: string;
  children: ReactElement<{ id?: string; 'aria-describedby'?: string }>;
}

export function Field({ label, hint, className, children }: FieldProps) {
  const id = useId();
  return (
    <div className={clsx('flex min-w-0 flex-col gap-1', className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-faint">
          {hint}
        </p>
      )}
    </div>
  );
}

export const Input = ({ className, ...props }: ComponentProps<'input'>) => (
  <input
    autoComplete="off"
    {...props}
    className={clsx(control, 'h-8 min-w-0 pointer-coarse:h-9', className)}
  />
);

/** A browser puts the caret before the text that a field starts with, where a person means to go on from its end. */
const caretToEnd = (field: HTMLTextAreaElement | null) =>
  field?.setSelectionRange(field.value.length, field.value.length);

/** With `enterSubmits`, Shift-Enter makes a new line. Cmd-Enter always submits. */
export function Textarea({
  enterSubmits,
  className,
  ...props
}: ComponentProps<'textarea'> & { enterSubmits?: boolean }) {
  return (
    <textarea
      ref={props.autoFocus ? caretToEnd : undefined}
      {...props}
      className={clsx(control, 'py-1.5', className)}
      onKeyDown={(event) => {
        const submits = event.metaKey || event.ctrlKey || (enterSubmits && !event.shiftKey);
        if (event.key !== 'Enter' || !submits || event.nativeEvent.isComposing) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

interface SelectProps<Value> extends Omit<ComponentProps<'select'>, 'value' | 'onChange'> {
  value: Value;
  options: { value: Value; label: string }[];
  onChange: (value: Value) => void;
  /** The height of a button, for a toolbar. */
  compact?: boolean;
}

export function Select<Value extends string>({
  options,
  onChange,
  compact,
  className,
  ...props
}: SelectProps<Value>) {
  return (
    <span className={clsx('relative inline-flex min-w-0 items-center', className)}>
      <select
        {...props}
        onChange={(event) => onChange(event.target.value as Value)}
        className={clsx(
          control,
          'w-full appearance-none truncate pr-7 pointer-coarse:h-9',
          compact ? 'field-sizing-content h-7' : 'h-8',
        )}
      >
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 text-faint" />
    </span>
  );
}

interface FilterProps<Value> {
  /** "Queue". With no choice made it reads "Any queue". */
  label: string;
  value: Value | null;
  options: { value: Value; label: string }[];
  onChange: (value: Value | null) => void;
}

/** One of a toolbar's filters. A value from a link shows even when it is not among the options. */
export function Filter<Value extends string>({ label, value, options, onChange }: FilterProps<Value>) {
  const unlisted =
    value && !options.some((option) => option.value === value) ? [{ value, label: value }] : [];
  return (
    <Select<Value | ''>
      compact
      aria-label={label}
      className="max-w-48"
      value={value ?? ''}
      options={[{ value: '', label: `Any ${label.toLowerCase()}` }, ...unlisted, ...options]}
      onChange={(chosen) => onChange(chosen || null)}
    />
  );
}

export function Checkbox({ children, className, ...props }: ComponentProps<'input'>) {
  return (
    <label className={clsx('flex cursor-pointer items-center gap-2', className)}>
      <input type="checkbox" {...props} className="size-3.5 shrink-0 cursor-pointer accent-accent" />
      {children}
    </label>
  );
}
