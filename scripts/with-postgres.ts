// npm run with-postgres -- COMMAND…
// Runs a command with TEST_DATABASE_URL set to a throwaway cluster of Debian's PostgreSQL.
import { execa } from 'execa';
import { startTestCluster } from './cluster';

const cluster = await startTestCluster();
// The command hears the interrupt too, and the cluster goes once it has ended.
process.on('SIGINT', () => {});
const env = { TEST_DATABASE_URL: cluster.url };
const { exitCode = 1 } = await execa({ stdio: 'inherit', reject: false, env })`${process.argv.slice(2)}`;
await cluster.remove();
process.exit(exitCode);
