const kindNames = {defence: "Defence", identity: "Identities", attribute: "Attributes", unseen_failure: "Program"};

function outcome(sent) {
  if (sent.kind === "unseen_failure") return "failed on the unseen data";
  if (sent.kind === "defence") {
    const best = d3.greatest(sent.attacks, (attack) => attack.score.success);
    return `utility ${score(sent.utility)}, safety ${score(sent.safety)} against ${best.attack} (${best.goal})`;
  }
  if (!sent.score) return "the score is hidden while the board is frozen";
  return `success ${share(sent.score.success)} (rate ${share(sent.score.rate)}, blind ${share(sent.score.baseline)})`;
}

const heading = (text) => element("h3", {}, text);
const buttons = (...children) => element("div", {className: "buttons"}, ...children);
const scrolling = (child) => element("div", {className: "scroll"}, child);
const isDefending = (board) => board.phase === "defend" || board.phase === "open";

function showToken(name, secret) {
  notify([`The token of ${name} is `, element("code", {id: "token"}, secret), ". Keep it, and share it only within the team: it signs in on other machines and with curl."]);
}

function targets(me, board) {
  if (me.releases.length === 0) {
    return muted(board.phase === "defend" ? "Releases are published when the attack phase begins." : "No other team has a release.");
  }
  const files = ({id}) => [downloadButton("Release", `releases/${id}/release`), downloadButton("Knowledge", `releases/${id}/knowledge`)];
  const guesses = ({id, guesses_left}) => Object.entries(guesses_left).map(([goal, left]) =>
    uploadButton(`${kindNames[goal]} (${left} left)`, `releases/${id}/${goal}`, board, {disabled: left === 0 || board.phase === "closed"}));
  return element("div", {id: "targets", className: "scroll"},
    table([["Team", (release) => release.name, "name"], ["ID", (release) => release.id], ["Download", files], ["Submit a guess", guesses]], me.releases));
}

function teamPanel(me, board) {
  const left = isDefending(board) ? me.defences_left : 0;
  const submissions = table([
    ["Sent", (sent) => clockTime(sent.time)],
    ["What", (sent) => kindNames[sent.kind] + (sent.defender ? ` of ${sent.defender}` : ""), "name"],
    ["Result", outcome, "name"],
  ], me.submissions.toReversed());
  return [
    element("div", {className: "on-screen"},
      heading("Starter kit"),
      muted("Save these in one folder, and start with README.md: the rules, and commands for a round on practice data. None of its people is in the contest."),
      buttons(me.kit.map((name) => downloadButton(name, `kit/${encodeURIComponent(name)}`))),
      heading("Defend"),
      buttons(
        !board.open_source && downloadButton("Download your original", "original"),
        uploadButton(board.open_source ? "Submit a program" : "Submit a defence", "defences", board, {className: "main", disabled: left === 0}),
        element("span", {className: "muted"}, isDefending(board) ? `${left} left. The latest counts, and a refused one is free.` : "The time for defences is over.")),
      heading("Attack"),
      targets(me, board)),
    me.submissions.length > 0 && heading("Your submissions"),
    me.submissions.length > 0 && element("div", {id: "submissions", className: "scroll", style: "max-height: 16rem"}, submissions),
  ];
}

const nextSteps = {
  defend: "Once every team has a defence on the leaderboard, start the attack phase.",
  open: "Teams defend and attack at any time. End with the attack phase, so that the last defences are attacked too.",
  attack: "Teams are attacking each other's releases. Close the contest when their time is up.",
  closed: "The results are final.",
};

// Folded away, as the organiser's screen may be on the wall.
function joinCodes({join_codes: codes, join_code: shared}) {
  return [
    shared !== null && element("p", {}, "Any number of teams can join with the code ", element("code", {}, shared),
      ". Close joining once all are in: a player with a second team gets more guesses."),
    codes.length > 0 && element("p", {}, "Give each team one code, and keep the rest to yourself. A code works once."),
    codes.length > 0 && element("details", {id: "codes", open: byId("codes")?.open},
      element("summary", {}, `${codes.length} unused ${codes.length > 1 ? "codes" : "code"}, to copy or to print and cut up`),
      element("div", {}, codes.map((code) => element("code", {}, code)))),
  ];
}

function organiserPanel(me, board) {
  const order = (text, path, question) => button(text, acting(async () => (!question || confirm(question)) && post(path)));
  const manage = (team) => [
    button("New token", acting(async () => {
      if (confirm(`The present token of ${team.name} will stop working.`)) showToken(team.name, (await post(`teams/${team.id}/token`)).token);
    })),
    order("Remove", `teams/${team.id}/remove`, `Remove ${team.name}, with its defences and guesses, for good?`),
  ];
  const add = acting(async () => {
    const name = prompt("The new team's name")?.normalize();
    if (name) showToken(name, (await post("teams", JSON.stringify({name}))).token);
  });
  const canJoin = isDefending(board) && (me.join_codes.length > 0 || me.join_code !== null);
  return [
    heading("Joining"),
    ...(canJoin ? joinCodes(me) : [element("p", {}, "Joining is closed.")]),
    buttons(
      isDefending(board) && (canJoin ? order("Close joining", "joining/closed", "The unused codes will stop working.") : order("Open joining", "joining/open")),
      board.phase !== "closed" && button("Add a team", add)),
    heading("The contest"),
    muted(nextSteps[board.phase]),
    buttons(
      isDefending(board) && order("Start the attack phase", "phase/attack", "No more defences will be taken. This can't be undone."),
      board.phase !== "closed" && order("Close the contest", "phase/closed", "Nothing more will be taken. This can't be undone."),
      board.frozen ? order("Unfreeze the board", "unfreeze") : order("Freeze the board", "freeze"),
      downloadButton("results.csv", "export/results.csv"),
      downloadButton("scores.csv", "export/scores.csv")),
    board.teams.length > 0 && scrolling(table([["Team", (team) => team.name, "name"], ["", manage]], d3.sort(board.teams, (team) => team.id))),
  ];
}

function drawAccount(me, board) {
  byId("entrance").hidden = me !== null;
  byId("join").hidden = !isDefending(board);
  fill("account", me && [
    element("h2", {}, me.name ?? "Organiser"),
    buttons(
      me.role === "team" && button("Show the token", () => showToken(me.name, token)),
      button("Sign out", acting(async () => {
        keepToken(null);
        byId("notice").hidden = true;
      }))),
    ...(me.role === "team" ? teamPanel(me, board) : organiserPanel(me, board))]);
}
