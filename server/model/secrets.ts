type Environment = Record<string, string | undefined>;

/** Every token that Signalbox issues has this shape, so that it can be masked wherever it turns up. */
export const issuedToken = /sbx_(?:att_[0-9a-z]{26}_)?[0-9a-f]{48}/g;

/** The one list of the variables that hold the server's secrets. They are masked, and no program that we run gets them. */
const serverSecret =
  /^(SIGNALBOX_ADMIN_TOKEN|SIGNALBOX_OIDC_CLIENT_SECRET|SIGNALBOX_UPSTREAM_.*_KEY|DATABASE_URL|PGPASSWORD)$/;

const pick = <Env extends Environment>(env: Env, keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(env).filter(([name]) => keep(name))) as Env;

export const onlyServerSecrets = (env: Environment) => pick(env, (name) => serverSecret.test(name));
export const withoutServerSecrets = <Env extends Environment>(env: Env) =>
  pick(env, (name) => !serverSecret.test(name));

const saysSecret = /(key|token|secret|pass(word|wd|phrase))s?(?![a-z])/i;
/** Names such as `KEY_FILE` or `MAX_TOKENS`, which mention a secret but do not hold one. */
const onlyMentionsSecret = /_(path|file|dir)$|(^|_)max_/i;

/** The values of the variables whose names say that they are secret, and the passwords in URLs. */
export function secretsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, text = '']) => {
    const value = text.trim();
    const isSecret = saysSecret.test(name) && !onlyMentionsSecret.test(name);
    // As in POSTGRES_PASSWORD=postgres: it hides nothing, and masking it would garble an everyday word.
    const isStock = name.toLowerCase().includes(value.toLowerCase());
    return [...(isSecret && !isStock ? [value] : []), ...passwordsIn(value)];
  });
}

function passwordsIn(value: string): string[] {
  const url = URL.parse(value);
  if (!url) return [];
  const { protocol, username, password, pathname, searchParams } = url;
  return [password, decoded(password), searchParams.get('password') ?? ''].filter(
    (candidate) => ![protocol, username, pathname].some((part) => part.includes(candidate)),
  );
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
