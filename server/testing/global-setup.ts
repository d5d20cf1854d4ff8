import { dropDatabases } from './postgres';

export default function setup() {
  process.env.SIGNALBOX_TEST_RUN = `signalbox_test_${process.pid}`;
  return dropDatabases;
}
