import type * as z from 'zod';
import { satisfies, type CallerRole } from '../model/access';
import { parse, Refusal } from '../model/errors';
import { type Context, teamOf } from './context';
import { storable } from './storable';

export interface Contract<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  /** One line for the OpenAPI document. */
  summary: string;
  /** The lowest role of a person that may call it, and whether a daemon's or an attempt's token may. */
  allow: CallerRole[];
  /**
   * Whether a person who is limited to some queues may call it, on a database that holds only those. Unless it is
   * stated, they may not call what is only for admins and daemons.
   */
  openToTeams?: boolean;
  input: Input;
  output: Output;
}

export type Verb<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> = Contract<
  Input,
  Output
> &
  ((ctx: Context, input: unknown) => Promise<z.output<Output>>);

/**
 * Defines an operation of the API. It checks the caller's role and parses the input, whichever transport brought
 * them.
 */
export function verb<Input extends z.ZodObject, Output extends z.ZodType>({
  run,
  ...contract
}: Contract<Input, Output> & {
  run: (ctx: Context, input: z.output<Input>) => Promise<z.output<Output>>;
}): Verb<Input, Output> {
  const call = async (ctx: Context, input: unknown) => {
    authorise(ctx, contract.allow, contract.openToTeams);
    return run(ctx, parse(contract.input, storable(input ?? {}, ctx.masker.mask)));
  };
  return Object.assign(call, contract);
}

export function authorise(
  { principal }: Pick<Context, 'principal'>,
  allow: CallerRole[],
  openToTeams = allow.some((needed) => satisfies('operator', needed)),
): void {
  if (allow.some((needed) => satisfies(principal.role, needed))) {
    if (openToTeams || teamOf(principal).length === 0) return;
    throw new Refusal(
      'forbidden',
      `This needs a credential for all queues${allow.includes('daemon') ? ", or a daemon's token" : ''}, and ${principal.actor} is limited to ${principal.queues.join(', ')}.`,
    );
  }
  if (principal.attempt?.open === false)
    throw new Refusal('lease_lost', `Attempt ${principal.attempt.id} has ended.`);
  throw new Refusal(
    'forbidden',
    `This needs the role ${allow.join(' or ')}, and ${principal.actor} has ${principal.role}.`,
  );
}
