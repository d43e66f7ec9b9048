import { EnvHttpProxyAgent, fetch } from 'undici';

export type Fetcher = (address: URL, request: RequestInit) => Promise<Response>;

const withScheme = (proxy: string): string => (proxy && !proxy.includes('://') ? `http://${proxy}` : proxy);

/** Node's own fetch ignores proxy variables. Requests to this machine never go through the proxy. */
export function throughProxy(http: string, https: string, except: string): Fetcher {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: withScheme(http),
    httpsProxy: withScheme(https),
    noProxy: `localhost,127.0.0.1,[::1],${except}`,
  });
  return (address, request) => fetch(address, { ...(request as object), dispatcher });
}
