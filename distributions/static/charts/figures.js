// Draws each <vega-figure> from the spec inside it, and again when the page turns light or dark.
(() => {
  const themes = JSON.parse(document.getElementById("chart-themes").textContent);
  const theme = () => (document.documentElement.classList.contains("dark") ? "dark" : "light");

  const PHONE = 560;
  const SMALLEST = 0.75;

  // For a phone: panels one above another, and each plot narrower by that many pixels.
  function narrowed(part, less) {
    const inner = { spec: part.spec && narrowed(part.spec, less), columns: part.columns && 1 };
    return JSON.parse(JSON.stringify({ ...part, ...inner, width: part.width > 0 ? Math.max(part.width - less, 90) : part.width }));
  }

  class VegaFigure extends HTMLElement {
    connectedCallback() {
      this.draw();
    }

    draw() {
      // One after another, so that an earlier drawing cannot finish last.
      this.drawn = Promise.resolve(this.drawn).then(async (earlier) => {
        const wanted = theme();
        if (this.dataset.theme === wanted) return earlier;
        earlier?.finalize();
        const spec = JSON.parse(this.querySelector("script").textContent);
        const config = structuredClone(themes[wanted]);
        const options = { mode: "vega-lite", renderer: "svg", actions: false, config, tooltip: { theme: wanted } };
        const embed = (shown) => vegaEmbed(this.querySelector(".drawing"), shown, options);
        const width = () => this.querySelector("svg").width.baseVal.value;
        const narrow = this.clientWidth < PHONE;
        if (narrow) Object.assign(config.legend, { orient: "bottom", direction: "vertical" });
        let drawn = await embed(narrow ? narrowed(spec, 0) : spec);
        if (narrow) {
          drawn.finalize();
          drawn = await embed(narrowed(spec, width() - this.clientWidth / 0.85));
        }
        this.querySelector("svg").style.minWidth = `${SMALLEST * width()}px`;
        this.dataset.theme = wanted;
        return drawn;
      });
    }
  }

  customElements.define("vega-figure", VegaFigure);
  new MutationObserver(() => document.querySelectorAll("vega-figure").forEach((figure) => figure.draw())).observe(
    document.documentElement,
    { attributeFilter: ["class"] },
  );
})();
