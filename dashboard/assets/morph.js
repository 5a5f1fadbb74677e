// Changes a part of the page into a new version of itself, keeping the nodes that both have, and
// with them the focus, scroll positions and open <details>.

/**
 * @param {HTMLElement} region
 * @param {DocumentFragment} wanted
 */
export function morph(region, wanted) {
  const focused = document.activeElement;
  const known = new Map([...region.querySelectorAll("[id]")].map((node) => [node.id, node]));
  morphChildren(region, wanted, known);

  // An element that has moved has lost the focus.
  if (focused && focused !== document.activeElement) {
    const replacement = focused.isConnected ? focused : document.getElementById(focused.id);
    if (replacement instanceof HTMLElement) replacement.focus({ preventScroll: true });
  }
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * Nodes are matched by their ids, or else by their places.
 * @param {Node} parent
 * @param {Node} wanted
 * @param {Map<string, Element>} known
 */
function morphChildren(parent, wanted, known) {
  let cursor = parent.firstChild;
  /** @param {Node | null} end */
  const removeUntil = (end) => {
    while (cursor && cursor !== end) {
      const stale = cursor;
      cursor = cursor.nextSibling;
      stale.remove();
    }
  };

  for (const child of [...wanted.childNodes]) {
    const id = idOf(child);
    const match = id ? known.get(id) : cursor;
    known.delete(id);
    if (!match || match.nodeName !== child.nodeName || idOf(match) !== id) {
      parent.insertBefore(child, cursor);
      continue;
    }
    if (match.parentNode === parent) removeUntil(match);
    else parent.insertBefore(match, cursor);
    morphNode(match, child, known);
    cursor = match.nextSibling;
  }
  removeUntil(null);
}

/**
 * @param {Node} node
 * @param {Node} wanted
 * @param {Map<string, Element>} known
 */
function morphNode(node, wanted, known) {
  if (!(node instanceof Element && wanted instanceof Element)) {
    if (node.nodeValue !== wanted.nodeValue) node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const { name } of [...node.attributes]) {
    if (name !== "open" && !wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  // A copy button is skipped, so that an update does not wipe out its "Copied".
  if (!node.hasAttribute("data-copy")) morphChildren(node, wanted, known);
}
