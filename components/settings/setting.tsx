import { type ReactNode, useId } from 'react';

interface Props {
  title: string;
  description: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Setting({ title, description, actions, children }: Props) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div className="mb-3 flex flex-wrap items-end gap-x-6 gap-y-2">
        <div className="flex-[1_1_18rem]">
          <h2 id={id} className="text-base font-semibold">
            {title}
          </h2>
          <p className="text-muted">{description}</p>
        </div>
        {actions}
      </div>
      <div className="overflow-hidden rounded-lg border [&_tbody_tr:last-child]:border-b-0">{children}</div>
    </section>
  );
}
