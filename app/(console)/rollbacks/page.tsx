export { Rollbacks as default } from '@/components/rollbacks/rollbacks';
