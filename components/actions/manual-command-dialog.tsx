import { Callout } from '../ui/callout';
import { CopyLine } from '../ui/copy';
import { Dialog } from '../ui/dialog';
import { plainText } from '../ui/escapes';
import type { Intent } from './intent';

type Props = Pick<Intent, 'title' | 'context'> & NonNullable<Intent['manual']> & { onClose: () => void };

/** Replaces the action dialog where a person has to run another system's command themselves. */
export function ManualCommandDialog({ title, context, why, command, onClose }: Props) {
  return (
    <Dialog title={title} description={context && plainText(context)} onClose={onClose}>
      <CopyLine text={command} />
      <Callout>{why}</Callout>
    </Dialog>
  );
}
