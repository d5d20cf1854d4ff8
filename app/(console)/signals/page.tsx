export { SignalList as default } from '@/components/signals/signal-list';
