import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { parse } from '../model/errors';
import { Name } from '../model/fields';
import { Price } from '../model/spend';
import { StartupError } from './startup-error';
import { decodeUtf8 } from './utf8';

const PriceFile = z.record(Name, Price, 'Must be an object of {MODEL: {input, output}}');

/** The prices in the file that `SIGNALBOX_PRICES` names, by the model's name in lower case. */
export function readPriceFile(path: string | undefined): Map<string, Price> {
  if (!path) return new Map();
  try {
    const prices = parse(PriceFile, JSON.parse(decodeUtf8(readFileSync(path), 'It')));
    return new Map(Object.entries(prices).map(([model, price]) => [model.toLowerCase(), price]));
  } catch (error) {
    const fault = (error as Error).message.replace(/^body: /, '');
    throw new StartupError(`SIGNALBOX_PRICES names ${path}, which cannot be read as prices. ${fault}`);
  }
}
