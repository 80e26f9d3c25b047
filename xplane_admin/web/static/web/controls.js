// Keys, menus and copy buttons. Listeners are on the document, so they outlive every refresh.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details[data-menu][open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

async function copy(button) {
  const source = button.closest("[data-copyable]").querySelector("pre");
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Browsers give no clipboard to a page served over plain HTTP. Leave the text ready to copy.
    getSelection().selectAllChildren(source);
    return;
  }
  button.dataset.copied = "";
  setTimeout(() => delete button.dataset.copied, 1500);
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target.closest("summary")?.parentElement);
  const button = target.closest(".copy");
  if (button) copy(button);
});

// The server may have answered the first click of a double click before the second falls.
document.addEventListener("click", (event) => {
  const form = event.target.closest("button")?.form;
  if (event.detail > 1 && form?.matches("[data-in-place]")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus();
  // Enter, still held from the link that opened a preview, must not confirm it unread.
  if (event.key === "Enter" && event.repeat && event.target.matches("input")) event.preventDefault();
  const typing = event.target.matches("input, select, textarea");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("search").focus();
  }
});

// A page that answered a POST is not cached, so Back would ask to send that POST again. Leaving by
// a link or a form makes it a plain visit to its address.
for (const type of ["click", "submit"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.closest(type === "click" ? "a[href]" : "form")) history.replaceState(history.state, "");
  });
}
