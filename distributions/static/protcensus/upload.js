// The upload form is sent from here, so that it shows progress and keeps its files when an answer is missing.
(() => {
  const form = document.getElementById("upload");
  const input = form.elements.uploads;
  const [chosen, fault, send, sent] = ["chosen", "fault", "send", "sent"].map((id) => document.getElementById(id));
  let files = [];

  function say(problem) {
    fault.textContent = problem;
    fault.hidden = !problem;
  }

  function size(bytes) {
    return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function keep(kept) {
    files = kept;
    chosen.replaceChildren(
      ...files.map((file) => {
        const onclick = () => keep(files.filter((other) => other !== file));
        const ariaLabel = `Remove ${file.name}`;
        return element(
          "li",
          {},
          element("span", {}, file.name, " ", element("span", { className: "pc-muted" }, size(file.size))),
          element("button", { type: "button", className: "pc-button small", onclick, ariaLabel }, "Remove"),
        );
      }),
    );
    const tooMany = files.length > form.dataset.maxFiles;
    say(tooMany ? `That is over ${form.dataset.maxFiles} files. Pack them into one zip file.` : "");
    send.disabled = tooMany;
  }

  function showPlace() {
    for (const part of form.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").includes(form.elements.place.value);
    }
  }

  function answered(request) {
    const questions = request.response?.getElementById("questions");
    if (questions) {
      const { manifest, fasta } = form.elements;
      document.getElementById("questions").replaceWith(questions);
      form.elements.manifest.replaceWith(manifest);
      form.elements.fasta.replaceWith(fasta);
      showPlace();
      form.querySelector("[role=alert]:not([hidden])")?.scrollIntoView({ block: "nearest" });
    } else if (request.status === 200) {
      location.assign(request.responseURL);
    } else {
      say(`The files did not arrive (${request.statusText || "no connection"}). Try again.`);
    }
  }

  input.addEventListener("change", () => {
    keep([...files, ...input.files]);
    input.value = "";
  });
  form.addEventListener("change", showPlace);

  // Anywhere on the page, since a near miss would open the file in place of the form.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (event.target.matches?.("#questions [type=file]") || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", name === "dragover");
      if (name !== "drop") return;
      const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
      if (hasFolder) say("That is a folder. Drop the files in it, or a zip file of it.");
      else keep([...files, ...event.dataTransfer.files]);
    });
  }

  // A new login, as in another tab, voids the token that this page came with.
  async function freshToken() {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    return page.getElementById("upload")?.elements.csrfmiddlewaretoken.value;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    send.disabled = true;
    const token = await freshToken().catch(() => form.elements.csrfmiddlewaretoken.value);
    if (!token) {
      send.disabled = false;
      return say("You are no longer logged in as someone who may upload. Log in in another tab, and press Upload again.");
    }
    const data = new FormData(form);
    data.set("csrfmiddlewaretoken", token);
    data.delete("uploads");
    for (const file of files) data.append("uploads", file);
    const request = new XMLHttpRequest();
    request.open("POST", location.href);
    request.responseType = "document";
    request.upload.onprogress = ({ loaded, total }) => (sent.value = loaded / total);
    request.onloadend = () => {
      [send.disabled, sent.hidden] = [false, true];
      answered(request);
    };
    say("");
    sent.hidden = false;
    request.send(data);
  });

  showPlace();
})();
