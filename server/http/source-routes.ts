import type { Route } from './route';

export const sourceRoutes: Route[] = [];
