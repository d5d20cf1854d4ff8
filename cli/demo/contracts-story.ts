import type { Story } from './script';
import { consult } from './scripted-model';

const suppliers = ['Alder Freight', 'Brightpack', 'Corvid Print', 'Dunmore Labels'];
const clause =
  'The supplier shall deliver the goods by the date of the order, and bear the risk until then. ';

/** Long documents under a small cap. The gateway refuses the last call, and raising the cap lets the work finish. */
export const contracts: Story = {
  title: 'Review the supplier contracts that renew in March',
  queue: 'legal',
  body: 'Read each contract, and list the clauses that changed since last year.',
  maxCostUsd: 0.5,
  parts: [
    {
      ref: 'read',
      title: 'Read four contracts',
      async play(attempt) {
        for (const supplier of suppliers) {
          attempt.progress(`Reading the contract with ${supplier}`);
          const contract = `The contract with ${supplier}. ${clause.repeat(500)}`;
          attempt.log(
            await consult(attempt, contract, `${supplier}: the notice period is now 90 days.`, 100),
          );
        }
        return { output: 'All four suppliers have lengthened the notice period from 30 days to 90.' };
      },
    },
  ],
};
