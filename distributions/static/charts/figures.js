// Draws each <vega-figure> from the spec inside it, and again when the page turns light or dark.
(() => {
  const themes = JSON.parse(document.getElementById("chart-themes").textContent);
  const theme = () => (document.documentElement.classList.contains("dark") ? "dark" : "light");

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
        const options = { mode: "vega-lite", renderer: "svg", actions: false, config: themes[wanted] };
        const drawn = await vegaEmbed(this.querySelector(".drawing"), spec, { ...options, tooltip: { theme: wanted } });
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
