// Guards what has been typed into an editor, and leads from an error to its place.

const editor = document.getElementById("editor");
let unsaved = false;

editor?.addEventListener("input", () => (unsaved = true));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// The server could only refuse such a request whole, and what was typed would be lost.
editor?.addEventListener("submit", (event) => {
  const size = (value) => new Blob([value.replaceAll?.("\n", "\r\n") ?? value]).size;
  const total = [...new FormData(editor).values()].reduce((sum, value) => sum + size(value), 0);
  const tooLarge = total > Number(editor.dataset.limit);
  document.getElementById("too-large").hidden = !tooLarge;
  if (tooLarge) event.preventDefault();
  unsaved = tooLarge;
});

const text = editor?.querySelector("textarea[data-line]");
if (text) {
  const lines = text.value.split("\n");
  const index = Math.min(Number(text.dataset.line), lines.length) - 1;
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  text.setSelectionRange(start, start + lines[index].length);
  text.scrollTop = (text.scrollHeight * index) / lines.length - text.clientHeight / 2;
  text.focus({ preventScroll: true });
}
