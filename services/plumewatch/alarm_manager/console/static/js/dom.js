// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

const HANDLERS = ["onclick", "onchange", "onsubmit"];

/** h("a.tile.blind", {href}, "text", child, [more]). Children that are false or empty are left out. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build(
    (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag),
    selector,
    rest,
  );
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(rest));
  return element;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(child)));
}

/**
 * Makes `parent` hold these children, changing as little as it can, so that a refresh disturbs no
 * focus, selection or looping picture. Give a `key` to elements that may change places.
 */
export function draw(parent, ...children) {
  const unused = [...parent.childNodes];
  const wanted = nodes(children).map((fresh) => {
    const at = unused.findIndex((old) => identity(old) === identity(fresh));
    return at < 0 ? fresh : update(unused.splice(at, 1)[0], fresh);
  });
  for (const old of unused) old.remove();
  wanted.forEach((node, at) => {
    if (parent.childNodes[at] !== node) parent.insertBefore(node, parent.childNodes[at] ?? null);
  });
}

function identity(node) {
  return `${node.nodeName} ${node.getAttribute?.("key")}`;
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) old[handler] = fresh[handler];
  draw(old, [...fresh.childNodes]);
  return old;
}
