// Reads the formulas that handouts write in plain text, so that they can be set like TeX.

// What tells a formula from code or a map: a sign of mathematics, or = between double spaces.
const MATHEMATICS = /[←·−Σ∇]| {2}= {2}/;
const GREEK = /^(alpha|beta|gamma|delta|epsilon|theta|lambda|mu|pi|rho|sigma|tau|phi|omega)$/;
const OPERATORS = /^(sum|max|min|exp|log|ln)$/;
/** @type {Record<string, string>} */
const SIGNS = {
  "←": "\\leftarrow", "·": "\\cdot", "−": "-", "Σ": "\\sum", "∇": "\\nabla",
  "|": "\\mid", "...": "\\dots",
};
const TOKEN = new RegExp([
  /(?<operator>Σ|sum|max|min) over (?<range>.+?) of\b/,
  /sqrt\((?<root>(?:[^()]|\([^()]*\))*)\)/,
  /(?<word>(?:with|for|if|and|where) |[A-Za-z]{2,}(?: [A-Za-z]{2,})+ ?|[A-Za-z]\w*)/,
  /(?<star>\b\*\B)/, // as in a*
  /(?<sign>\.\.\.|\S)/,
].map(({ source }) => source).join("|"), "g");

/**
 * Return the formulas of an indented block as TeX, or null if it is something else.
 * @param {string} block
 */
export function formulasToTex(block) {
  const lines = block.trim().split(/\n+/).map((line) => line.trim());
  if (!lines.every((line) => MATHEMATICS.test(line))) return null;
  return lines.flatMap((line) => line.replace(/ *([=←]) */g, " $1 ").split(/ {4,}/)).map(toTex);
}

/** @type {(text: string) => string} */
function toTex(text) {
  return text.replace(TOKEN, (...found) => {
    /** @type {Record<string, string>} */
    const { operator, range, root, word, star, sign } = found.at(-1);
    if (operator) return `${toTex(operator)}_{${toTex(range)}} `;
    if (root !== undefined) return `\\sqrt{${toTex(root)}}`;
    if (word) {
      const [, letter, below] = word.match(/^(.)(?:_|(?=\d))(\w+)$/) ?? []; // as in w_i and Q1
      return letter ? `${letter}_{${name(below)}}` : `${name(word)} `;
    }
    if (star) return "^*";
    if (sign in SIGNS) return `${SIGNS[sign]} `;
    return "#$%&_{}".includes(sign) ? `\\${sign}` : sign;
  });
}

/** @param {string} word */
function name(word) {
  if (GREEK.test(word) || OPERATORS.test(word)) return `\\${word}`;
  return word.length === 1 ? word : `\\text{${word.replaceAll("_", "\\_")}}`;
}
