export { Reviews as default } from '@/components/traces/reviews';
