const pollMilliseconds = 3000;

// A part is drawn again only when what it shows changes, so that focus and scrolling stay.
const drawn = {};
function ifChanged(part, values, draw) {
  const text = JSON.stringify(values);
  if (drawn[part] !== text) draw();
  drawn[part] = text;
}

async function fetchAccount() {
  const asked = token;
  try {
    return asked && (await (await ask("me")).json());
  } catch (error) {
    if (error.status !== 401 || token !== asked) throw error;
    keepToken(null);
    notify("That token is not known here.", true);
    return null;
  }
}

let latestRefresh = 0;
async function refresh() {
  const number = ++latestRefresh;
  try {
    const [board, me] = await Promise.all([ask("board").then((response) => response.json()), fetchAccount()]);
    if (number !== latestRefresh) return;
    const teams = me?.role === "organiser" && board.teams.map((team) => team.id).sort();
    ifChanged("board", [board, me?.id], () => drawBoard(board, me?.id));
    ifChanged("account", [me, board.phase, board.frozen, teams], () => drawAccount(me, board));
  } catch {
    if (number !== latestRefresh) return;
    drawn.board = null;
    fill("badges", element("span", {className: "badge warning"}, "Out of date: the server isn't answering"));
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, pollMilliseconds);
}

if (data.live) {
  byId("join").onsubmit = acting(async ({target}) => {
    const name = target.elements.team.value.normalize();
    keepToken((await post("teams", JSON.stringify({name, code: target.elements.code.value}))).token);
    showToken(name, token);
    target.reset();
  });
  byId("sign-in").onsubmit = acting(async ({target}) => {
    keepToken(target.elements.token.value.replace(/[^!-~]/g, "") || null);
    byId("notice").hidden = true;
    target.reset();
  });
  document.addEventListener("visibilitychange", refresh);
  poll();
} else {
  drawBoard(data.board);
}
