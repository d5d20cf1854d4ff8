export { TaskList as default } from '@/components/tasks/task-list';
