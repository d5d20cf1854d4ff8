import { Command } from 'commander';
import type { ResumedAlerts } from '../server/model/alert';
import { connect } from './connect';
import { print } from './terminal';

export const alertsCommand = new Command('alerts').description('Resume alerts after a restore');

alertsCommand
  .command('resume')
  .description('Resume the alerts, and the actions on live boards, that a restore paused')
  .action(async () => {
    const { resumed } = await connect().post<ResumedAlerts>('/alerts/resume');
    print(resumed ? 'Alerts are resumed.' : 'Alerts were not paused.');
  });
