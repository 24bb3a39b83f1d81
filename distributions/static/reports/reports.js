for (const form of document.querySelectorAll(".report-choices")) {
  let changed = "";
  // Back restores the choice that led away from the page, which is not the one that its numbers are for.
  addEventListener("pageshow", () => setTimeout(() => form.reset()));
  // A choice from a list shows at once. Dates and ticks wait for the button, since people change several.
  form.addEventListener("change", ({ target }) => {
    changed = target.name;
    if (target.matches("select")) form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete(form.getAttribute(`data-${changed}-resets`) ?? "");
    // Versions that nobody picked are left open, so that another date shows those that were newest then.
    const untouched = [...form.querySelectorAll("[name=versions]")].every((box) => box.checked === box.defaultChecked);
    if (untouched && !new URLSearchParams(location.search).has("versions")) formData.delete("versions");
  });
}

for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", () => {
    // The newer clipboard API needs HTTPS, which a lab's own server often lacks.
    getSelection().selectAllChildren(document.getElementById(button.dataset.copies));
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
