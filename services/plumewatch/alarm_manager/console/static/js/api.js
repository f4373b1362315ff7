// The REST API. A failure is an Error with a message for the operator, and the HTTP `status` if any.

const READ_TIMEOUT_S = 15;
const WRITE_TIMEOUT_S = 60;
let skewMs = 0;

/** The server's time in milliseconds: a control room's own clock may be wrong. */
export function now() {
  return Date.now() + skewMs;
}

/** Adds a query to a path. Empty values are left out, and an array repeats its name. */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter(Boolean)
      .map((value) => [name, value]),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export function apiUrl(path, query) {
  return withQuery(`/api/v1${path}`, query);
}

export function get(path, query) {
  return request(apiUrl(path, query));
}

/** Every page of a list. */
export async function getAll(path, field, query) {
  const all = [];
  let page_token = "";
  do {
    const page = await get(path, { ...query, page_size: 1000, page_token });
    all.push(...page[field]);
    page_token = page.next_page_token;
  } while (page_token);
  return all;
}

export function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(apiUrl(path), { method, headers, body: JSON.stringify(body) }, WRITE_TIMEOUT_S);
}

export async function request(url, options = {}, timeoutS = READ_TIMEOUT_S) {
  let reply, text;
  try {
    const signal = AbortSignal.timeout(timeoutS * 1000);
    reply = await fetch(url, { ...options, signal, cache: "no-store" });
    text = await reply.text();
  } catch {
    throw new Error("the server does not answer");
  }
  // The header is in whole seconds, so a small difference means nothing.
  const skew = Date.parse(reply.headers.get("Date")) - Date.now();
  skewMs = Math.abs(skew) > 5000 ? skew : 0;
  if (reply.ok) return JSON.parse(text);
  throw Object.assign(new Error(cause(reply, text)), { status: reply.status });
}

function cause(reply, text) {
  const isJson = reply.headers.get("Content-Type")?.includes("json");
  const detail = isJson && JSON.parse(text).detail;
  if (Array.isArray(detail))
    return detail.map(({ loc, msg }) => `${loc.at(-1)}: ${msg}`).join("; ");
  return detail || `the server answers ${reply.status}`;
}
