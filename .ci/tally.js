// Each argument is REPORTS=VERDICT. A step counts as the tests in its reports, or as one check if it has none.
import { existsSync, readFileSync } from 'node:fs';

function countsIn(report) {
  const path = `test-results/${report}.json`;
  if (!existsSync(path)) return { passed: 0, failed: 1 };
  const { stats, numPassedTests, numFailedTests } = JSON.parse(readFileSync(path, 'utf8'));
  return stats
    ? { passed: stats.expected, failed: stats.unexpected + stats.flaky }
    : { passed: numPassedTests, failed: numFailedTests };
}

let [passed, failed] = [0, 0];
for (const argument of process.argv.slice(2)) {
  const [reports, verdict] = argument.split('=');
  const counts = reports
    ? reports.split(',').map(countsIn)
    : [{ passed: Number(verdict === 'passed'), failed: 0 }];
  const total = (key) => counts.reduce((sum, count) => sum + count[key], 0);
  passed += total('passed');
  failed += Math.max(total('failed'), Number(verdict === 'failed'));
}
console.log(`${passed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
