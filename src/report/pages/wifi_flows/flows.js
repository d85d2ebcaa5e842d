// A leg of each route, or with no layout each pair of sensors that has a flow.
const legs = data.routes.length > 0
  ? data.routes.flatMap((route) => d3.pairs(route.sensors).map(([from, to], i) =>
      ({from, to, name: route.name, passengers: route.passengers, seconds: route.seconds[i]})))
  : data.pairs.filter((pair) => pair.seconds !== null).map((pair) => ({...pair, name: `${pair.from} to ${pair.to}`}));
const sensors = d3.sort(new Set([...data.routes.flatMap((route) => route.sensors), ...data.pairs.map((pair) => pair.from)]));
const commas = d3.format(",.0f");

// Half an ellipse for each leg. Legs between the same sensors rise one above another.
const arcs = d3.flatGroup(legs, (leg) => leg.from, (leg) => leg.to).flatMap(([from, to, alike]) =>
  d3.sort(alike, (leg) => leg.seconds).map((leg, rank) => {
    const [start, end] = [sensors.indexOf(from), sensors.indexOf(to)];
    const height = (end < start ? -1 : 1) * Math.sqrt(Math.abs(end - start) || 0.3) * (1 + rank / alike.length);
    const points = d3.range(41).map((i) => [
      (start + end) / 2 - ((end - start) / 2 || 0.1) * Math.cos(Math.PI * i / 40), height * Math.sin(Math.PI * i / 40)]);
    return {...leg, points, colour: end < start ? colours.amber : colours.calm};
  }));

// For a station whose sensors don't fit in a row.
function busiestLegs(width) {
  const totals = d3.flatRollup(legs, (alike) => d3.sum(alike, (leg) => leg.passengers), (leg) => `${leg.from} to ${leg.to}`);
  const rows = d3.sort(totals, ([, passengers]) => -passengers).slice(0, 20);
  const bar = {y: "0", x: "1"};
  return {
    height: 10 + 36 * rows.length, marginTop: 10, marginBottom: 0, marginLeft: 0, marginRight: 60,
    x: {axis: null}, y: {axis: null, domain: rows.map(([name]) => name), padding: 0.7},
    marks: [
      Plot.barX(rows, {...bar, fill: colours.calm}),
      Plot.text(rows, {y: "0", frameAnchor: "left", dy: -14, text: "0", lineWidth: width / 13, textOverflow: "ellipsis"}),
      Plot.text(rows, {...bar, textAnchor: "start", dx: 5, text: ([, passengers]) => commas(passengers)}),
    ],
  };
}

chart("diagram", (width, element) => {
  const room = Math.max(85, 8 * d3.max(sensors, (name) => name.length));
  const fits = sensors.length <= 8 && sensors.length * room <= width && d3.max(sensors, (name) => name.length) <= 14;
  element.previousElementSibling.firstChild.textContent = fits
    ? "Each circle is a sensor. Blue arcs run to the right, and amber ones to the left; the wider an arc, the more passengers."
    : "The busiest legs, with all routes together.";
  if (!fits) return busiestLegs(width);
  const most = d3.max(arcs, (arc) => arc.passengers) || 1;
  const describe = (arc) => `${arc.name}: ${commas(arc.passengers)}` + (arc.seconds ? ` in ${commas(arc.seconds)} s` : "");
  const stays = data.routes.filter((route) => route.sensors.length === 1);
  const alone = (sensor) => d3.sum(stays.filter((route) => route.sensors[0] === sensor), (route) => route.passengers);
  const halo = {fill: "currentColor", stroke: "white", strokeWidth: 4};
  return {
    height: 400, margin: 30, marginTop: 30, marginBottom: 30, marginLeft: 55, marginRight: 55,
    x: {axis: null, domain: [-0.1, sensors.length - 0.9]}, y: {axis: null},
    marks: [
      Plot.ruleY([0], {stroke: "#d9dee5"}),
      arcs.map((arc) => Plot.line(arc.points, {
        stroke: arc.colour, strokeOpacity: 0.6, strokeLinecap: "butt",
        strokeWidth: 1 + (arcs.length > 12 ? 10 : 26) * arc.passengers / most, title: () => describe(arc)})),
      arcs.length > 8 || sensors.length > 2 ? null : Plot.text(arcs, {x: (arc) => arc.points[20][0], y: (arc) => arc.points[20][1], dy: -21, text: describe, ...halo}),
      Plot.dot(sensors, {x: (_, i) => i, y: 0, r: 17, fill: "white", stroke: "currentColor"}),
      Plot.text(sensors, {x: (_, i) => i, y: 0, text: (name) => name, fontWeight: 700, ...halo}),
      Plot.text(sensors, {x: (_, i) => i, y: 0, dy: 30, ...halo, text: (name) => alone(name) > 0 ? `${commas(alone(name))} here only` : ""}),
    ],
  };
});

chart("hours", (width, element) => {
  const rows = data.hours.map((hour) => ({hour: hour.hour, ...hour.routes[element.dataset.route]}));
  return {
    height: 160, marginTop: 10, marginBottom: 38,
    x: {label: "Hour of the day", labelArrow: false, tickFormat: "d", ticks: d3.ticks(...d3.extent(rows, (row) => row.hour), 5).filter(Number.isInteger), inset: 6},
    y: {label: null, zero: true, grid: true, ticks: 4},
    marks: [
      Plot.ruleX(rows, {x: "hour", y1: "passengers_low", y2: "passengers_high", stroke: colours.calm}),
      Plot.dot(rows, {x: "hour", y: "passengers", fill: colours.calm, r: 2.5}),
    ],
  };
});
