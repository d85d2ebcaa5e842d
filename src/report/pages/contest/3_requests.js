// The token goes in a header and never in a cookie, so no other site can make a browser send it.
let token = data.live ? localStorage.getItem("token") : null;

function keepToken(next) {
  token = next;
  if (next) localStorage.setItem("token", next);
  else localStorage.removeItem("token");
}

// Throws the server's own words, with the status.
async function ask(path, options = {}) {
  const headers = token ? {Authorization: `Bearer ${token}`} : {};
  const response = await fetch(`api/${path}`, {headers, ...options}).catch(() => {
    throw new Error("the server can't be reached. Try again: the same file never counts twice");
  });
  if (response.ok) return response;
  const {error = `the server answered ${response.status}`} = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), {status: response.status});
}

const post = async (path, body = "") => (await ask(path, {method: "POST", body})).json();

function notify(content, isRefusal = false) {
  const notice = byId("notice");
  fill("notice", button("×", () => (notice.hidden = true), {ariaLabel: "Dismiss"}), content);
  notice.classList.toggle("refused", isRefusal);
  notice.hidden = false;
}

// A handler that shows what went wrong, and then the new state.
const acting = (work) => async (event) => {
  event.preventDefault();
  await work(event).catch((error) => notify(`Not done: ${error.message}`, true));
  await refresh();
};

const downloadButton = (text, path) => button(text, acting(async () => {
  const response = await ask(path);
  const download = response.headers.get("Content-Disposition").split("filename=")[1];
  const href = URL.createObjectURL(await response.blob());
  element("a", {href, download}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}));

function uploadButton(text, path, board, properties) {
  return button(text, () => {
    const picker = byId("picker");
    picker.value = "";
    picker.onchange = acting(async () => {
      const [file] = picker.files;
      if (!file) return;
      if (file.size > board.upload_bytes) throw new Error(`${file.name} is over the limit of ${board.upload_bytes / 2 ** 20} MB`);
      notify(`Judging ${file.name}…`);
      const sent = await post(path, file).catch((error) => {
        // The judge knows a file by the usual name of its kind.
        throw new Error(error.status === 422 ? error.message.replace(/^\S+\.csv(?=[,:])/gm, () => file.name) : error.message);
      });
      notify(`${sent.repeat ? "Already accepted, and not counted again" : "Accepted"}: ${outcome(sent)}`);
    });
    picker.click();
  }, properties);
}
