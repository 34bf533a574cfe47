// Keeps the page current, and uploads files. Everything else works without it.
const POLL_MS = 2000;
const PARTS = "#top, #urgent, #today, #unassigned, main > section[id], #inbox";
const person = document.body.dataset.person;
const byId = (id) => document.getElementById(id);
const served = new Map([...document.querySelectorAll(PARTS)].map((part) => [part.id, part.outerHTML]));
let version = document.body.dataset.version;

// An address that was opened with a password in it cannot be fetched, so each starts from the origin.
async function get(path) {
  const response = await fetch(location.origin + path, { signal: AbortSignal.timeout(15000) });
  if (response.status === 404) location.assign("/");
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

async function refresh() {
  const fresh = new DOMParser().parseFromString(await (await get(`/${location.search}`)).text(), "text/html");
  if (fresh.body.dataset.person !== person) return location.reload();
  for (const part of fresh.querySelectorAll(PARTS)) {
    if (served.get(part.id) === part.outerHTML) continue;
    served.set(part.id, part.outerHTML);
    if (byId(part.id).querySelector("details[open]")) part.querySelector("details")?.setAttribute("open", "");
    byId(part.id).replaceWith(part);
  }
  version = fresh.body.dataset.version;
}

async function poll() {
  let live = null;
  try {
    if (!document.hidden) {
      live = await (await get(`/live?person=${person}`)).json();
      if (live.version !== version) await refresh();
    }
    byId("offline").hidden = true;
  } catch {
    byId("offline").hidden = false;
  }
  byId("live")?.classList.toggle("beating", Boolean(live?.bpm));
  if (live?.bpm) byId("bpm").textContent = live.bpm;
  setTimeout(poll, POLL_MS);
}

function send(file, say) {
  return new Promise((done) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${location.origin}/upload?${new URLSearchParams({ person, name: file.name })}`);
    request.upload.onprogress = (event) => say(`${Math.round((100 * event.loaded) / event.total)}%`);
    request.onload = () => say(request.status === 201 ? "received; the import follows." : request.responseText);
    request.onerror = () => say("the upload broke off.");
    request.onloadend = done;
    request.send(file);
  });
}

byId("upload").addEventListener("change", async ({ target }) => {
  const files = [...target.files];
  target.value = "";
  for (const file of files) {
    const line = byId("uploads").appendChild(document.createElement("li"));
    const say = (text) => (line.textContent = `${file.name}: ${text}`);
    if (file.size > Number(target.dataset.largest)) say("larger than the limit.");
    else await send(file, say);
  }
});

setTimeout(poll, POLL_MS);
