// Shows plans and their diffs as lines. All of it goes in as text, never as markup.
const $ = (id) => document.getElementById(id);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// A quoted string is one word, and so are words beyond ASCII that only blanks separate.
const wordsOf = (text) => text.match(/'[^']*'|"[^"]*"|(?:\w*[^\0-\x7f]\w*(?: (?=[^\0-\x7f]))?)+|\w+|[^]/gu) ?? [];

// A name that runs from right to left is isolated, or it would change places with its neighbours.
function addWords(parent, text, changed = new Set()) {
  wordsOf(text).forEach((word, index) => {
    const isWide = /[^\0-\x7f]/.test(word);
    const holder = changed.has(index) ? add(parent, "mark") : parent;
    (isWide ? add(holder, "bdi") : holder).append(word);
  });
  parent.normalize();
  return parent;
}

// The positions in each list that are outside a longest common subsequence.
function differingWords(before, after) {
  const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length; i-- > 0;) {
    for (let j = after.length; j-- > 0;) {
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const [removed, added] = [new Set(), new Set()];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    if (i < before.length && before[i] === after[j]) [i, j] = [i + 1, j + 1];
    else if (j === after.length || (i < before.length && common[i + 1][j] >= common[i][j + 1])) removed.add(i++);
    else added.add(j++);
  }
  return [removed, added];
}

// A removed line is compared with the nearest added one of the same operator.
function markChangedWords(lines) {
  const mostLinesApart = 12;
  const mostCells = 1e6;
  const operatorOf = (line) => line.text.split(" ", 1)[0];
  lines.forEach((line, index) => {
    if (line.sign !== "-") return;
    const isMatch = (other) => other.sign === "+" && !other.changed && operatorOf(other) === operatorOf(line);
    const match = lines.slice(index, index + mostLinesApart).find(isMatch);
    if (!match) return;
    const [before, after] = [wordsOf(line.text), wordsOf(match.text)];
    if (before.length * after.length <= mostCells) [line.changed, match.changed] = differingWords(before, after);
  });
}

function showLines(parent, whole, isDiff) {
  const lines = whole.trimEnd().split("\n").map((line) => {
    const [, sign, branches, text] = line.match(isDiff ? /^(.) ([ │├└─]*)(.*)$/s : /^()([ │├└─]*)(.*)$/s);
    return { sign, branches, text };
  });
  // What all the lines of a part have in front tells nothing.
  for (let first = 0, end = 0; isDiff && first < lines.length; first = ++end) {
    while (end < lines.length && lines[end].text !== "...") ++end;
    const part = lines.slice(first, end);
    const shared = part.reduce((least, line) => Math.min(least, line.branches.length), Infinity);
    for (const line of part) line.branches = line.branches.slice(Math.max(shared - 3, 0));
  }
  markChangedWords(lines);
  parent.replaceChildren();
  for (const { sign, branches, text, changed } of lines) {
    const row = add(parent, "div", { class: `line ${{ "+": "added", "-": "removed" }[sign] ?? ""}` });
    if (isDiff) add(row, "span", {}, `${sign} `);
    add(add(row, "span", { class: "branches", "aria-hidden": true }), "span", {}, branches.replace(/(.)(.)(.)/g, "$1$3"));
    addWords(add(row, "span", { class: "text" }), text, changed);
  }
}
