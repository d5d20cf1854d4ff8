export { FindingHistory as default } from '@/components/triage/finding-history';
