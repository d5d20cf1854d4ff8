import { generateClient } from './steps.js';

generateClient();
