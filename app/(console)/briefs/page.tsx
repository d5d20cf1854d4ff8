export { BriefList as default } from '@/components/briefs/brief-list';
