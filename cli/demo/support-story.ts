import { type Handler, paceMs, perform, routine, type Story } from './script';

/** A task that waits on a signal to a misspelt name, and one in a long back-off that a poke ends. */
export const escalations: Story = {
  title: "Clear today's escalated tickets",
  queue: 'support',
  body: 'Resolve each escalated ticket. A refund over $200 needs the approval of the billing agent.',
  parts: [
    {
      ref: 'refund',
      title: 'Refund the double charge on order 88213',
      async play(attempt) {
        if (attempt.signals.some(({ reply }) => reply)) {
          await perform(attempt, [['Refunding', 'payments', 'refund 88213 $348.00', 'Accepted']]);
          return { output: 'Billing approved it. Refunded $348.00 to the original card.' };
        }
        await perform(
          attempt,
          [['Reading the order', 'orders', '88213', 'Charged $348.00 twice']],
          paceMs.quick,
        );
        const { id } = await attempt.send({
          kind: 'approve-refund',
          to: { daemonName: 'biling-agent' },
          payload: { order: 88213, amount: '$348.00' },
          staleAfterMs: 3000,
        });
        return attempt.wait({ signalId: id });
      },
    },
    {
      ref: 'reply',
      title: 'Tell the customer about the refund',
      dependsOn: ['refund'],
      play: routine(
        [['Writing the reply', 'helpdesk', 'reply to order 88213', 'Sent']],
        'Apologised, and said that the refund takes three to five working days.',
      ),
    },
    {
      ref: 'parcel',
      title: 'Trace the missing parcel of order 87950',
      async play(attempt) {
        if (attempt.task.attemptCount <= 1)
          return attempt.release({
            retryAfterMs: 3_600_000,
            reason: "429 from the carrier's API: try again in an hour",
          });
        await perform(attempt, [['Asking the carrier', 'carrier', 'track 87950', 'At the pick-up point']]);
        return { output: 'The parcel is at the pick-up point. Sent the customer its address.' };
      },
    },
  ],
};

const tickets = [
  ['cannot reset a password', 'Sent a new reset link. The first had expired.'],
  ['invoice shows the old address', 'Corrected the address and sent the invoice again.'],
  ['coupon refused at checkout', 'The coupon needs a basket of $50. Explained that.'],
  ['change the delivery day', 'Moved the delivery to Thursday.'],
  ['export of orders is empty', 'The date filter was reversed. Sent the right export.'],
  ['close an account', 'Confirmed by email, and scheduled the deletion.'],
  ['charged in the wrong currency', 'Set the account to euros, and credited the difference.'],
] as const;

const ticketOf = (number: number) => tickets[number % tickets.length] ?? tickets[0];

/** The steady trickle of healthy work. */
export const ticket = (number: number) => ({
  title: `Ticket ${number}: ${ticketOf(number)[0]}`,
  queue: 'support',
  payload: { ticket: number },
});

export const answerTicket: Handler = async (attempt) => {
  const { ticket: number } = attempt.task.payload as { ticket: number };
  const [subject, answer] = ticketOf(number);
  // This agent uses no gateway, and says itself what it has spent.
  const inputTokens = 9000 + (number % 5) * 1500;
  await attempt.reportUsage({
    model: 'scripted-mini',
    inputTokens,
    outputTokens: 400,
    costUsd: inputTokens / 1e6,
  });
  return routine(
    [
      ['Reading the ticket', 'helpdesk', `ticket ${number}`, subject],
      ['Looking for a known answer', 'search', subject, '3 articles'],
      ['Replying', 'helpdesk', `reply to ${number}`, 'Sent'],
    ],
    answer,
    900 + (number % 4) * 300,
  )(attempt);
};
