// Gives every command a button that copies it.

import { button, findAll } from "./dom.js";

/**
 * Says whether it worked. If not, the command is left selected for the reader to copy.
 * @param {HTMLElement} command
 */
async function copy(command) {
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    return true;
  } catch {
    // A page that came over plain HTTP, as from many CI servers, has only this older way.
    return document.execCommand("copy");
  }
}

for (const command of findAll(document, ".command code")) {
  const copyButton = button("Copy", async () => {
    copyButton.textContent = (await copy(command)) ? "Copied" : "Selected";
  });
  copyButton.setAttribute("aria-live", "polite");
  copyButton.addEventListener("blur", () => copyButton.replaceChildren("Copy"));
  command.after(copyButton);
}
