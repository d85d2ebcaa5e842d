const phaseNames = {defend: "Defence phase", open: "Open play", attack: "Attack phase", closed: "Closed"};

function drawStatus(board) {
  fill("badges",
    element("span", {className: "badge"}, phaseNames[board.phase]),
    board.frozen && element("span", {className: "badge warning"}, "The board is frozen"));
  const events = {attack: "Defences end", freeze: "The board freezes", close: "The contest closes"};
  fill("times", Object.entries(board.schedule)
    .filter(([, time]) => time * 1000 > Date.now() && board.phase !== "closed")
    .map(([event, time]) => `${events[event]} ${clockTime(time)}. `));
}

function drawRankings(board, ownId) {
  const weight = board.utility_weight;
  const total = weight === 0 ? "The total is safety" : `The total is ${weight} × utility + ${d3.format("~f")(1 - weight)} × safety`;
  fill("formula", `${total}, and safety is what the best attack leaves. The utility floor is ${board.utility_floor}.`);
  const isOwn = (team) => team.id === ownId;
  const name = ["Team", (team) => team.name, "name"];
  const figure = (heading, side, key) => [heading, (team) => (team[side] ? score(team[side][key]) : "–")];
  fill("defenders", board.teams.length === 0 ? muted("No team has joined yet.") : table([
    ["#", (team) => team.defence?.rank ?? "–", "rank"], name,
    figure("Utility", "defence", "utility"), figure("Safety", "defence", "safety"), figure("Total", "defence", "total"),
  ], board.teams, isOwn));
  const attackers = d3.sort(board.teams.filter((team) => team.attack), (team) => team.attack.rank);
  fill("attackers", attackers.length === 0 ? muted("No team has attacked yet.") : table([
    ["#", (team) => team.attack.rank, "rank"], name,
    figure("Identity", "attack", "identity"), figure("Attribute", "attack", "attribute"), figure("Points", "attack", "points"),
  ], attackers, isOwn));
}

function drawTrade(board, defenders, ownId) {
  const width = byId("trade").clientWidth;
  const place = {x: (team) => team.defence.utility, y: (team) => team.defence.safety};
  const least = Math.max(0, d3.min([board.utility_floor, ...defenders.map(place.x)]) - 0.02);
  const isRight = (team) => place.x(team) > (least + 1) / 2;
  // Names go to the best ranked, as far as there is room; the others show under the pointer.
  const named = [];
  for (const team of d3.sort(defenders, (each) => each.id !== ownId)) {
    const isClear = (other) => Math.abs(place.y(team) - place.y(other)) > 0.05
      || (Math.abs(place.x(team) - place.x(other)) / (1 - least)) * width > 150;
    if (named.every(isClear)) named.push(team);
  }
  const label = {...place, text: "name", lineWidth: 12, textOverflow: "ellipsis"};
  fill("trade", Plot.plot({
    width, height: 340, marginTop: 30, marginLeft: 46, marginBottom: 42, inset: 8,
    style: {fontSize: "12px", fontFamily: "inherit"},
    x: {label: "Utility", domain: [least, 1], grid: true},
    y: {label: "Safety", domain: [0, 1], ticks: 5, grid: true},
    marks: [
      Plot.ruleX([board.utility_floor], {strokeDasharray: "4 3"}),
      Plot.dot(defenders, {...place, r: 6, stroke: "white", title: "name",
        fill: (team) => (team.id === ownId ? colours.amber : colours.calm)}),
      Plot.text(named.filter(isRight), {...label, textAnchor: "end", dx: -10}),
      Plot.text(named.filter((team) => !isRight(team)), {...label, textAnchor: "start", dx: 10}),
    ],
  }));
}

function matrixCell(best) {
  if (!best) return element("td", {className: "muted"}, "·");
  const success = Math.max(best.identity, best.attribute);
  const cell = element("td", {}, share(best.identity), element("small", {}, share(best.attribute)));
  cell.style.background = d3.interpolateRgb("#f4f6f8", colours.risk)(success);
  cell.style.color = success > 0.65 ? "#fff" : "";
  return cell;
}

function drawMatrix(board, defenders) {
  const attackers = board.teams.filter((team) => team.attack);
  const headings = ["Defender", "Blind guess", "Built-in", ...attackers.map((team) => team.name)];
  fill("matrix", element("table", {style: `--columns: ${headings.length}`},
    element("thead", {}, element("tr", {}, headings.map((heading) => element("th", {}, heading)))),
    defenders.map(({name, defence}) => element("tr", {},
      element("td", {className: "name"}, name),
      [defence.baseline, defence.attackers.built_in, ...attackers.map((team) => defence.attackers[team.id])].map(matrixCell)))));
}

function drawSources(board) {
  const link = ({id}) => element("a", {href: data.live ? `api/sources/${id}` : `program-${id}.txt`}, `program-${id}.txt`);
  fill("sources", board.sources.length > 0 && [
    element("h2", {}, "Programs"),
    table([["Team", (source) => source.name, "name"], ["Source", link]], board.sources)]);
}

let redrawTrade = () => {};
addEventListener("resize", () => redrawTrade());

function drawBoard(board, ownId) {
  const defenders = board.teams.filter((team) => team.defence);
  drawStatus(board);
  drawRankings(board, ownId);
  for (const id of ["plot", "breaches"]) byId(id).hidden = defenders.length === 0;
  redrawTrade = () => defenders.length > 0 && drawTrade(board, defenders, ownId);
  redrawTrade();
  drawMatrix(board, defenders);
  drawSources(board);
}
