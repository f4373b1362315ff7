// Moves between pages without reloading, so that the queue and the sound carry on.

const root = document.getElementById("page");
let routes, leaving, shown;

/** A page is a function of its element and {parts, query, signal}. Leaving aborts the signal. */
export function startRouter(pagesByPattern) {
  routes = pagesByPattern;
  addEventListener("popstate", () => shown !== address() && show());
  document.addEventListener("click", (event) => {
    const href = event.target.closest("a:not([download], [target])")?.getAttribute("href");
    const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (href && isPlain && route(href.split("?")[0])) {
      event.preventDefault();
      go(href);
    }
  });
  show();
}

export function go(href) {
  history.pushState(null, "", href);
  show();
  root.focus({ preventScroll: true });
  root.scrollTo(0, 0);
  scrollTo(0, 0);
}

export function address() {
  return location.pathname + location.search;
}

function route(path) {
  return routes.find(([pattern]) => pattern.test(path));
}

function show() {
  leaving?.abort();
  [leaving, shown] = [new AbortController(), address()];
  const [pattern, page] = route(location.pathname);
  // An element of its own, so that a late reply cannot draw on the next page.
  const element = document.createElement("div");
  root.replaceChildren(element);
  document.body.classList.toggle("at-home", location.pathname === "/");
  page(element, {
    parts: pattern.exec(location.pathname).slice(1),
    query: Object.fromEntries(new URLSearchParams(location.search)),
    signal: leaving.signal,
  });
  dispatchEvent(new Event("navigated"));
}
