chart("unicity", () => {
  const series = [["The data’s own resolution", colours.risk], ["The audit’s resolution", colours.calm]];
  const rows = [data.own_unicity, data.unicity].flatMap((list, i) =>
    list.filter((row) => row.people > 0).map((row) => ({...row, series: series[i][0]})));
  return {
    x: {label: "Points known", type: "point", labelAnchor: "center"},
    y: shareAxis(null),
    color: legend(series),
    marks: [
      Plot.ruleY([0]),
      Plot.lineY(rows, {x: "points", y: "estimate", z: "series", stroke: "series", strokeWidth: 2}),
      Plot.ruleX(rows, {x: "points", y1: "low", y2: "high", stroke: "series", marker: "tick"}),
      Plot.dot(rows, {x: "points", y: "estimate", fill: "series", r: 3.5}),
    ],
  };
});

chart("resolution", () => {
  const rows = data.sweep.cells.map(({grid, slot, unicity}) =>
    ({grid, slot, share: unicity.find((row) => row.points === data.points).estimate}));
  return {
    height: 70 + 38 * data.sweep.grids.length,
    marginLeft: 72,
    x: {domain: data.sweep.slots, label: "Length of a slot", tickSize: 0},
    y: {domain: data.sweep.grids, label: null, tickSize: 0, tickFormat: cellLabel},
    color: riskScale,
    marks: [
      Plot.cell(rows, {x: "slot", y: "grid", fill: "share"}),
      Plot.text(rows, {
        x: "slot",
        y: "grid",
        text: (row) => (row.share === null ? "–" : percent(row.share)),
        fill: (row) => (row.share > 0.7 ? "white" : "black"),
      }),
    ],
  };
});

chart("population", () => {
  const rows = data.population.flatMap(({points, sizes}) => sizes.map((size) => ({...size, points: `${points}`})))
    .filter((row) => row.estimate !== null);
  const lastMeasured = d3.max(rows.filter((row) => !row.extrapolated), (row) => row.people);
  const line = {x: "people", y: "estimate", z: "points", stroke: "points", strokeWidth: 2};
  return {
    x: {type: "log", label: "People", labelAnchor: "center", labelArrow: false, ticks: 4, tickFormat: "~s"},
    y: shareAxis(null),
    color: {
      legend: true,
      domain: [...new Set(rows.map((row) => row.points))],
      range: [colours.grey, colours.calm, colours.amber, colours.risk, colours.green],
      tickFormat: (points) => `${points} point${points === "1" ? "" : "s"}`,
    },
    marks: [
      Plot.ruleY([0]),
      Plot.areaY(rows, {x: "people", y1: "low", y2: "high", z: "points", fill: "points", fillOpacity: 0.18}),
      Plot.lineY(rows.filter((row) => !row.extrapolated), line),
      Plot.lineY(rows.filter((row) => row.people >= lastMeasured), {...line, strokeDasharray: "4 4"}),
    ],
  };
});

chart("crowds", (width, element) => {
  const {crowds, people} = data.risk[element.dataset.index];
  const label = ({smallest, largest}) =>
    smallest === 1 ? "alone" : largest === null ? `${smallest}+` : largest === smallest ? `${smallest}` : `${smallest}–${largest}`;
  const rows = crowds.map((band) => ({crowd: label(band), share: band.people / people}));
  return {
    height: 180,
    marginBottom: 4,
    marginLeft: 52,
    marginRight: 44,
    marginTop: 18,
    x: {domain: [0, 1], axis: null},
    y: {domain: rows.map((row) => row.crowd), label: "Crowd", labelAnchor: "top", tickSize: 0},
    marks: [
      Plot.barX(rows, {y: "crowd", x: "share", fill: (row, i) => (i === 0 ? colours.risk : colours.grey)}),
      Plot.text(rows, {y: "crowd", x: "share", text: (row) => percent(row.share), textAnchor: "start", dx: 5}),
      Plot.ruleX([0]),
    ],
  };
});

chart("map", (width) => {
  // Kilometres from the middle, on one scale both ways.
  const middle = {lat: d3.median(data.map, (p) => p.lat), lon: d3.median(data.map, (p) => p.lon),
                  x: d3.median(data.map, (p) => p.x), y: d3.median(data.map, (p) => p.y)};
  const kmPerDegree = 111.2;
  const rows = data.map.map((place) => "lat" in place
    ? {...place,
       east: (((place.lon - middle.lon + 540) % 360) - 180) * kmPerDegree * Math.cos(middle.lat * Math.PI / 180),
       north: (place.lat - middle.lat) * kmPerDegree}
    : {...place, east: (place.x - middle.x) / 1000, north: (place.y - middle.y) / 1000});
  const extents = [d3.extent(rows, (p) => p.east), d3.extent(rows, (p) => p.north)];
  const reach = Math.max(0.5, 0.55 * d3.max(extents, ([low, high]) => high - low));
  const [x, y] = extents.map((extent) => ({domain: [d3.mean(extent) - reach, d3.mean(extent) + reach], ticks: 5, labelArrow: false}));
  const side = Math.min(width - 56, 380);
  return {
    width: side + 56,
    height: side + 52,
    marginTop: 10,
    marginRight: 10,
    x: {...x, label: "km", labelAnchor: "center"},
    y: {...y, label: null},
    r: {range: [0, Math.min(16, 0.55 * side / Math.sqrt(rows.length))]},
    color: {...riskScale, legend: true, label: "Exposure", tickFormat: percent, ticks: 4, marginLeft: 10, marginRight: 16},
    marks: [
      Plot.frame({stroke: "#d9dee5"}),
      Plot.dot(rows, {x: "east", y: "north", r: "people", fill: "risk", stroke: "#7a4a40", strokeWidth: 0.4}),
    ],
  };
});

chart("hours", (width) => ({
  height: 180,
  marginTop: 12,
  marginBottom: 26,
  x: {domain: d3.range(24), ticks: d3.range(0, 24, width < 500 ? 6 : 3), tickFormat: (hour) => `${hour}:00`, label: null},
  y: {label: null, ticks: 4, tickFormat: "~%", grid: true, nice: true},
  marks: [Plot.barY(data.exposure.hours, {x: "hour", y: "risk", fill: colours.risk}), Plot.ruleY([0])],
}));
