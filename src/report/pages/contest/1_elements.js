// Strings become text nodes, so nothing that a team typed is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child !== null && child !== false));
  return made;
}

const byId = (id) => document.getElementById(id);
const fill = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));
const muted = (text) => element("p", {className: "muted"}, text);
const button = (text, onclick, properties = {}) => element("button", {type: "button", onclick, ...properties}, text);

const score = d3.format(".3f");
const share = (value) => (value === null ? "–" : value > 0 && value < 0.001 ? "<0.1%" : d3.format(".1%")(value));
const clockTime = (seconds) => new Date(seconds * 1000).toLocaleString([], {dateStyle: "medium", timeStyle: "short"});

// A column is [heading, the cell's content for a row, class].
function table(columns, rows, isChosen = () => false) {
  return element("table", {},
    element("thead", {}, element("tr", {}, columns.map(([heading, , className = ""]) => element("th", {className}, heading)))),
    rows.map((row) => element("tr", {className: isChosen(row) ? "chosen" : ""},
      columns.map(([, content, className = ""]) => element("td", {className}, content(row))))));
}
