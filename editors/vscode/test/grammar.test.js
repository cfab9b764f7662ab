// Tokenises rules with the library that VS Code uses.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const read = (...parts) => fs.readFileSync(path.join(__dirname, ...parts), "utf8");
const [{ scopeName, path: file }] = require("../package.json").contributes.grammars;
const grammar = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(read("..", file), file),
}).loadGrammar(scopeName);

async function tokenise(line) {
  const { tokens, ruleStack } = (await grammar).tokenizeLine(line, textmate.INITIAL);
  assert.equal(ruleStack.depth, 1, `this line would colour the next: ${line}`);
  return tokens.map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex).trim(), scopes.at(-1)]);
}

test("every word of the samples has a scope, and none is invalid", async () => {
  const examples = path.join(__dirname, "../../../examples");
  const files = fs.readdirSync(examples, { recursive: true }).filter((name) => name.endsWith(".rules"));
  assert.ok(files.length >= 10);
  for (const line of files.flatMap((name) => fs.readFileSync(path.join(examples, name), "utf8").split(/\r?\n/))) {
    const tokens = await tokenise(line);
    for (const [text, scope] of tokens) {
      assert.ok(scope === scopeName ? /^[\s()[\]{},.:;?]*$/.test(text) : !scope.startsWith("invalid"), `${text} in ${line}`);
    }
    if (/^(?!where )[a-z]/.test(line)) {
      assert.match(tokens[0][1], /^storage/, line);
    }
  }
});

test("words get the scopes of their roles", async () => {
  const cases = {
    "replace rule Grow every 2 days for towns { # a \"note": {
      replace: "storage.modifier", rule: "storage.type", Grow: "entity.name.function", every: "keyword.control",
      2: "constant.numeric", towns: "variable.other", '# a "note': "comment",
    },
    "table städte from $Town { stat größe => 25%, min 0; home: list[int], cascade }": {
      städte: "entity.name.type", from: "keyword", $Town: "entity.name.type.concept", stat: "storage.type",
      größe: "variable.other", "25%": "constant.numeric", min: "keyword", int: "support.type", cascade: "storage",
    },
    'apply @"Iron ore" to self for kind.Time days': {
      apply: "keyword", '@"Iron ore"': "variable.other.constant.being", self: "variable.language", days: "keyword.other.unit",
    },
    "stop = weight + now.day + max(cost, 1) if hour > 1 else none": {
      stop: "variable.other", weight: "variable.other", day: "variable.other", hour: "variable.other",
      max: "entity.name.function", none: "constant.language",
    },
    'print("# {size("}")} {{ \\q" + rest)': {
      "#": "string", size: "entity.name.function", "{{": "constant.character.escape", "\\q": "invalid", rest: "variable.other",
    },
    'print("left {open': { open: "variable.other" },
  };
  for (const [line, wanted] of Object.entries(cases)) {
    const scopes = Object.fromEntries(await tokenise(line));
    for (const [text, scope] of Object.entries(wanted)) {
      assert.ok(scopes[text]?.startsWith(scope), `${text} is ${scopes[text]} in ${line}`);
    }
  }
});
