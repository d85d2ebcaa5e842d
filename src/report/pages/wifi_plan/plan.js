const periods = [...new Set(data.settings.map((setting) => setting.rotate))];
const periodColours = [colours.green, colours.calm, colours.grey, colours.amber, colours.risk];

chart("trade", (width, element) => {
  const x = (setting) => setting[element.dataset.risk].estimate;
  const chosen = data.recommended ? [data.recommended] : [];
  const errors = [data.precision, ...data.settings.flatMap((setting) => [setting.error, setting.moments_error])];
  const domain = [d3.min(errors) * 0.7, d3.max(errors)];
  const ticks = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50].filter((t) => t >= domain[0] && t <= domain[1]);
  const isLeft = chosen.some((setting) => x(setting) < 0.2);
  return {
    height: 300,
    x: {...shareAxis("Risk"), inset: 10, ticks: [0, 0.5, 1]},
    y: {label: "Error, points", type: "log", grid: true, domain, ticks, tickFormat: "~g"},
    color: {...legend(d3.zip(periods, periodColours)), swatchSize: 9, tickFormat: (name) => (name === "none" ? "never" : name)},
    marks: [
      Plot.ruleY([data.precision], {strokeDasharray: "4 3"}),
      Plot.line(data.settings, {x, y: "moments_error", stroke: "rotate"}),
      Plot.dot(data.settings, {x, y: "moments_error", fill: "rotate", r: 2.5, title: (setting) => `${setting.bits} bits, ${setting.rotate}`}),
      Plot.dot(chosen, {x, y: "error", r: 7, strokeWidth: 2}),
      Plot.text(chosen, {x, y: "error", dx: isLeft ? 11 : -11, textAnchor: isLeft ? "start" : "end", text: (setting) => `${setting.bits} bits`, fill: "currentColor", stroke: "white"}),
    ],
  };
});
