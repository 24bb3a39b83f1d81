// A choice from a list shows at once. Dates and ticks wait for the button, since people change several.
document.querySelector(".report-choices")?.addEventListener("change", ({ target, currentTarget: form }) => {
  if (!target.matches("select")) return;
  form.elements[form.getAttribute(`data-${target.name}-resets`)]?.setAttribute("disabled", "");
  form.requestSubmit();
});

for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", () => {
    // The newer clipboard API needs HTTPS, which a lab's own server often lacks.
    getSelection().selectAllChildren(document.getElementById(button.dataset.copies));
    if (document.execCommand("copy")) button.textContent = "Copied";
  });
}
