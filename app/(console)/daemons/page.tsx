export { DaemonList as default } from '@/components/daemons/daemon-list';
