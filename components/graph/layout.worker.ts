import { layOut, type Shape } from './layout';

addEventListener('message', ({ data }: MessageEvent<Shape>) => postMessage(layOut(data)));
