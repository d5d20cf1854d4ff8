export { Spend as default } from '@/components/spend/spend';
