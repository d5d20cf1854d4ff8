import { Callout } from '../ui/callout';
import { CopyLine } from '../ui/copy';
import { Dialog } from '../ui/dialog';
import { plainText } from '../ui/escapes';
import type { Intent } from './intent';

type Props = Pick<Intent, 'title' | 'context'> & NonNullable<Intent['elsewhere']> & { onClose: () => void };

/** Stands in for the action dialog where a person has to run another system's command themselves. */
export function ElsewhereDialog({ title, context, why, command, onClose }: Props) {
  return (
    <Dialog title={title} description={context && plainText(context)} onClose={onClose}>
      <CopyLine text={command} />
      <Callout>{why}</Callout>
    </Dialog>
  );
}
