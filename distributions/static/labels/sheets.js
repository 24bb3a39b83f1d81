// Checking a page of proteins can take hours, so leaving it unsaved asks first.
const sheet = document.getElementById("sheet");
let unsaved = Boolean(document.querySelector(".pc-note.bad"));
sheet.addEventListener("change", () => (unsaved = true));
sheet.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
