// Signs in, sends forms, keeps pages current and reads the keyboard. The pages themselves come from the server.
"use strict";

const PULSE_MS = 2000;
const PATIENCE_MS = 5000; // after which a silent coordinator gets a notice
const PAGE_MS = 20000;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const signedOut = "signedOut" in document.body.dataset;
const title = document.title;

function notify(text) {
  $("#notice").textContent = text;
  $("#notice").hidden = !text;
}

const get = (url, ms) => fetch(url, { signal: AbortSignal.timeout(ms) });

// Unlike a cookie, the token in localStorage is kept from the other ports of this host.
// A form is never given up on, since the coordinator may yet act on it.
async function post(url, fields, onSlow) {
  const headers = {
    "x-venire-token": localStorage.getItem("token") ?? "",
    "x-venire-operator": document.body.dataset.operator ?? "",
  };
  const slow = setTimeout(onSlow, PATIENCE_MS);
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) }).catch(() => null);
  clearTimeout(slow);
  if (!response) return { problem: "The coordinator did not answer, so this may not have taken effect. See that it runs, and try again." };
  const text = await response.text();
  try {
    return JSON.parse(text);
  } catch {
    return { problem: text.slice(0, 300) || `HTTP ${response.status}` };
  }
}

// With its origin, since a path that begins with // would name another host.
const here = () => location.origin + location.pathname + location.search;

// Not a reload, which would count as cross-site again after a link from elsewhere, and carry no cookie.
const enter = () => location.replace(here());

async function signIn() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) {
    history.replaceState(null, "", here());
    const reply = await post("/sign-in", { key }, () => notify("The coordinator has not answered yet."));
    if (reply.token) {
      localStorage.setItem("token", reply.token);
      return enter();
    }
    if (signedOut) notify(reply.problem);
    else $("#main")?.prepend(problem(`${reply.problem} You are still signed in as ${document.body.dataset.operator}.`));
  }
  if (signedOut && (await fetch("/pulse")).ok) enter();
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const problem = (textContent) => make("p", { className: "problem", role: "alert", textContent });

function complain(form, text) {
  form.querySelector(".problem[role]")?.remove();
  if (text) form.appendChild(problem(text)).scrollIntoView({ block: "nearest" });
}

async function send(event) {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  complain(form, "");
  const waits = "The coordinator has not answered yet. This may still take effect.";
  const reply = await post(form.getAttribute("action"), new FormData(form), () => complain(form, waits));
  if (reply.go) return location.assign(reply.go);
  form.ariaBusy = null;
  complain(form, reply.problem);
  if (reply.html) {
    const target = document.getElementById(form.dataset.into);
    target.replaceChildren(...parse(reply.html).body.childNodes);
    target.querySelector("textarea, a.button").focus();
  }
}

// The button says what it will sign.
function labelButton({ target }) {
  const button = target.type === "radio" && target.form?.querySelector("button[data-sends]");
  if (button) button.textContent = target.dataset.sends ?? button.dataset.sends;
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const isPick = (field) => field.type === "radio" || field.type === "checkbox";
const isDrafted = (field) => (isPick(field) ? field.checked && !field.defaultChecked : field.value !== field.defaultValue);
const fields = () => all("#main form :is(textarea, input:not([type=hidden]))");
const placeOf = (field) => [field.form.getAttribute("action"), field.name, isPick(field) && field.closest("label")?.querySelector(".grow")?.textContent].join(" ");

// The escalation or the item of the review queue that this page offers to settle.
const watched = () => $("[data-open], [data-item]");

// Puts the page in its present state. What was typed goes back in its field, or else stays on show.
async function refresh({ whole = false } = {}) {
  const response = await get(here(), PAGE_MS);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const page = parse(await response.text());
  const [focused, drafted, wasOpen] = [document.activeElement, fields().filter(isDrafted), watched()];
  const [earlier, wasAsked] = [$("#draft"), $("[data-being-asked]")];
  $("#main").replaceWith(page.querySelector("#main"));
  if (whole) {
    $(".side").replaceWith(page.querySelector(".side"));
    document.body.dataset.operator = page.body.dataset.operator;
  }
  const homeless = drafted.filter((old) => !restore(old, old === focused));
  if (focused.href) all("#main a").find((link) => link.href === focused.href)?.focus();
  const draft = homeless.length ? draftCard(homeless) : earlier;
  if (draft) ($("#ended") ?? $(".top")).after(draft);
  if (wasOpen && !watched()) {
    const what = wasOpen.dataset.open ? "This round was settled" : "This left the review queue";
    announce(`${what} while you had it open.`);
  } else if (wasAsked && !$("[data-being-asked]")) {
    announce("Asking again brought no consensus. See who answered, and what, before you decide.");
  }
  showAges();
}

function announce(textContent) {
  const said = make("p", { className: "overtaken", role: "alert", textContent });
  ($("#ended") ?? $(".top")).before(said);
  $("#ended")?.focus({ preventScroll: true });
  said.scrollIntoView();
}

function restore(old, focus) {
  const field = fields().find((one) => placeOf(one) === placeOf(old));
  if (!field) return false;
  field.closest("details")?.setAttribute("open", "");
  if (isPick(field)) field.click();
  else field.value = old.value;
  if (focus) field.focus();
  return true;
}

function draftCard(drafted) {
  const card = make("section", { id: "draft", className: "card exhibit" });
  card.append(make("h3", { textContent: "Your draft, which is kept only on this page" }));
  for (const field of drafted) {
    if (field.dataset.draft) card.append(make("p", { className: "said", textContent: `You had picked: ${field.dataset.draft}` }));
    if (!isPick(field)) card.append(make("textarea", { value: field.value, readOnly: true, ariaLabel: field.ariaLabel }));
  }
  return card;
}

// The server refuses this page's forms until the operator has agreed to the new name.
function showOperator(operator) {
  const named = document.body.dataset.operator;
  $("#switched").hidden = operator === named;
  const text = `${operator} has signed in from another tab, so this page can no longer act as ${named}.`;
  if (operator === named || $("#switched span").textContent === text) return;
  $("#switched span").textContent = text;
  $("#switched button").textContent = `Continue as ${operator}`;
}

async function switchOperator() {
  await refresh({ whole: true }).catch(enter);
  $("#switched").hidden = true;
}

let heardAt = Date.now();

async function pulse() {
  let trouble = "";
  try {
    const { open = "", item = "" } = watched()?.dataset ?? {};
    const unused = $("[data-unused]")?.dataset.unused ?? "";
    const response = await get(`/pulse?open=${open}&item=${item}&unused=${unused}`, PATIENCE_MS);
    if (response.status === 401) {
      trouble = "Your session has ended. Run `venire console` for a new link.";
      return;
    }
    const { waiting, for_members, operator, settled, being_asked, used } = await response.json();
    const shown = $("[data-for-members]")?.dataset.forMembers;
    const recounted = shown !== undefined && shown !== String(for_members ?? shown);
    const changed = recounted || ($("[data-live]") && waiting.join(" ") !== document.body.dataset.waiting);
    const heard = being_asked === false && $("[data-being-asked]");
    const lapsed = Date.parse($("[data-unused] time")?.dateTime) <= Date.now();
    showOperator(operator ?? document.body.dataset.operator); // an older replica names nobody
    if (!$("form[aria-busy]")) {
      if (settled || changed || heard || used || lapsed) await refresh();
      document.body.dataset.waiting = waiting.join(" ");
    }
    Object.assign($("#count"), { textContent: waiting.length, hidden: !waiting.length });
    document.title = waiting.length ? `(${waiting.length}) ${title}` : title;
    heardAt = Date.now();
  } catch {
    trouble = `The coordinator is not answering, so this page may be out of date. It was last current at ${new Date(heardAt).toLocaleTimeString()}.`;
  } finally {
    if (trouble !== $("#notice").textContent) notify(trouble);
    document.body.classList.toggle("stale", Boolean(trouble));
    showAges();
    setTimeout(pulse, PULSE_MS);
  }
}

function showAges() {
  const format = new Intl.RelativeTimeFormat("en", { style: "short" });
  for (const time of all("time")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
    const text = unit ? format.format(Math.trunc(seconds / size), unit) : seconds > 5 ? "within a minute" : "just now";
    if (time.textContent !== text) time.textContent = text;
  }
}

let lastKey = "";

function onKey(event) {
  const [key, before] = [event.key, lastKey];
  lastKey = "";
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  if (event.target.matches("textarea, select, input:not([type=radio])")) return key === "Escape" && event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = all("[data-key]").find((one) => one.dataset.key === key);
  if (before === "g") {
    all("[data-go]").find((link) => link.dataset.go === key)?.click();
  } else if (key === "j" || key === "k") {
    const rows = all("[data-row]");
    rows[Math.max(0, rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1))]?.focus();
  } else if (key === "/") {
    $("#search") ? $("#search").select() : location.assign(location.pathname.startsWith("/memory") ? "/memory#search" : "/rounds#search");
  } else if (key === "?") {
    $("#keys").togglePopover();
  } else if (control) {
    control.click();
    (document.getElementById(control.dataset.then) ?? control).focus();
  } else {
    lastKey = key;
    return;
  }
  event.preventDefault();
}

addEventListener("hashchange", signIn);
signIn();
if (signedOut) {
  $("#origin").textContent = ` --url ${location.origin}`;
  addEventListener("storage", signIn); // the link was opened in another tab
} else if ($("#main")) {
  addEventListener("submit", send);
  addEventListener("change", labelButton);
  $("#switched button").addEventListener("click", switchOperator);
  addEventListener("keydown", onKey);
  showAges();
  pulse();
}
