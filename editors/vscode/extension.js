// Starts `keel lsp`, and starts it again when a setting changes.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function start() {
  const settings = vscode.workspace.getConfiguration("keel");
  const command = settings.get("path", "keel");
  client = new LanguageClient(
    "keel",
    "Keel",
    { command, args: ["lsp"] },
    {
      // By name, since other extensions give JSON and CSV languages of their own. The server passes over what is no game's.
      documentSelector: [{ scheme: "file", pattern: "**/*.{rules,json,jsonc,csv,tsv}" }],
      initializationOptions: { sources: settings.get("sources"), mods: settings.get("mods"), encoding: settings.get("encoding") },
    },
  );
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Keel cannot run "${command}". Put the keel command on PATH, or set keel.path.`);
  }
}

/** @returns {Promise<void>} */
async function deactivate() {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
function activate(context) {
  // Each restart waits for the last, so that two servers never run at once.
  let started = start();
  const listener = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("keel")) {
      started = started.then(deactivate).then(start, start);
    }
  });
  context.subscriptions.push(listener);
  return started;
}

module.exports = { activate, deactivate };
