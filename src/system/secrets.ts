// secretlint's engine is asynchronous, and these patterns also run on every log line, so they are a table here.
// Each starts with a fixed prefix and has only bounded repeats, which keeps a scan linear.
const TOKENS: Record<string, RegExp> = {
  'AWS access key': /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  'AWS secret key': /(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["']? {0,4}[=:] {0,4}["']?[A-Za-z0-9/+]{40}/,
  'GitHub token': /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{70,255}/,
  'GitLab token': /glpat-[\w-]{20,255}/,
  'Anthropic key': /sk-ant-[a-z]{3,8}\d\d-[\w-]{32,255}/,
  'OpenAI key': /sk-(?:proj|svcacct|admin)-[\w-]{40,255}|sk-[A-Za-z0-9]{48}\b/,
  'OpenRouter key': /sk-or-v1-[a-f0-9]{64}/,
  'Google key': /AIza[\w-]{35}|GOCSPX-[\w-]{28}/,
  'Slack token': /xox[abeprs]-\d{8,14}-[A-Za-z0-9-]{16,255}|xapp-\d-[A-Z0-9]{9,12}-[A-Za-z0-9-]{20,255}/,
  'Slack webhook': /hooks\.slack\.com\/services\/T[A-Z0-9]{6,14}\/B[A-Z0-9]{6,14}\/[A-Za-z0-9]{20,64}/,
  'Discord webhook': /discord(?:app)?\.com\/api\/webhooks\/\d{17,20}\/[\w-]{60,100}/,
  'Stripe key': /[sr]k_live_[A-Za-z0-9]{20,255}/,
  'npm token': /npm_[A-Za-z0-9]{36}\b/,
  'PyPI token': /pypi-AgE[\w-]{50,1000}/,
  'Hugging Face token': /hf_[A-Za-z0-9]{34}\b/,
  'SendGrid key': /SG\.[\w-]{22}\.[\w-]{43}/,
  'Shopify token': /shp(?:at|ca|pa|ss)_[a-f0-9]{32}/,
};

/** Matches a token of any format above. Its nth group is set for the nth kind. */
export const TOKEN_PATTERN = Object.values(TOKENS)
  .map((pattern) => `\\b(${pattern.source})`)
  .join('|');

/** Credentials that are too common in examples to block work. Group 1 is the harmless lead-in. */
export const LIKELY_SECRETS = [
  /(:\/\/[^\s:/@"'\\]{0,256}:)[^\s/"'\\]{1,512}(?=@)/g,
  /(\bauthorization\\?["']?: {0,4}\\?["']?(?:bearer|basic|token) )[\w.~+/=-]{8,8192}/gi,
  /(\bBearer )[\w.~+/=-]{20,8192}/g,
  /(^|[^\w-]|\\n)eyJ[\w-]{10,8192}\.eyJ[\w-]{10,8192}\.[\w-]{10,8192}/g,
];

export const KEY_LABEL = '[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';

const KINDS = [...Object.keys(TOKENS), 'private key'];
// A private key counts only with its body: a BEGIN line alone is usually code that handles keys.
const SECRET = new RegExp(`${TOKEN_PATTERN}|(-----BEGIN ${KEY_LABEL}[^]{0,160}?[A-Za-z0-9+/]{48})`, 'g');
const PLACEHOLDER = /EXAMPLE|x{12}|X{12}/;

/** Secrets that are certain enough to block work. Lines count from 1. */
export function findSecrets(text: string): { kind: string; line: number }[] {
  const found = [];
  let line = 1;
  let counted = 0;
  for (const match of text.matchAll(SECRET)) {
    if (PLACEHOLDER.test(match[0])) continue;
    for (; counted < match.index; counted++) if (text[counted] === '\n') line++;
    found.push({ kind: KINDS.find((_, index) => match[index + 1] !== undefined)!, line });
  }
  return found;
}

const SECRET_NAME =
  /(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET)KEY)(?:_|\d|$)|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|COOKIE|WEBHOOK)(?:_|$)|._PWD$/;
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|SOCK|HOST|PORT|TYPE|MODE|METHOD|NAME|LIMIT|TIMEOUT|ENABLED|MS)$|PUBLIC_KEY|^GIT_CONFIG_KEY_\d+$/;
const SWITCH = /^(?:|0|1|true|false|yes|no|on|off)$/i;

/** Whether an environment variable should be treated as a secret, by its name or its value. */
export function looksSecret(name: string, value: string): boolean {
  if (SWITCH.test(value)) return false;
  const upper = name.toUpperCase();
  if (SECRET_NAME.test(upper) && !ABOUT_A_SECRET.test(upper)) return true;
  return [SECRET, ...LIKELY_SECRETS].some((pattern) => value.search(pattern) >= 0);
}
