// Guards what has been typed into an editor, and leads from an error to its place.

const editor = document.getElementById("editor");
let unsaved = false;

editor?.addEventListener("input", () => (unsaved = true));
editor?.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

// The server could only refuse such a request whole, and the text beside the file would be lost.
editor?.querySelector("[type=file]")?.addEventListener("change", ({ target }) => {
  const limit = Number(target.dataset.limit);
  const tooLarge = target.files[0]?.size > limit;
  target.setCustomValidity(tooLarge ? `A manifest may have ${limit} bytes at most.` : "");
  if (!target.reportValidity()) target.value = "";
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
