"use strict";

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Mail previews and plain HTTP have no clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: text });
    document.body.append(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    return copied;
  }
}

document.addEventListener("click", async ({ target: button }) => {
  const kind = button.dataset?.copy;
  if (!kind) return;
  const blocks = kind === "all"
    ? button.closest(".engine").querySelectorAll("pre.fix")
    : [button.previousElementSibling];
  const copied = await copy(Array.from(blocks, (block) => block.textContent).join("\n"));
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "Copied" : "Select it and copy by hand";
  setTimeout(() => { button.textContent = button.dataset.label; }, 1500);
});
