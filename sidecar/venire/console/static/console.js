// Signs in, sends forms, keeps pages current and reads the keyboard. The pages themselves come from the server.
"use strict";

const PULSE_MS = 2000;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const signedOut = "signedOut" in document.body.dataset;
const title = document.title;

function notify(text) {
  $("#notice").textContent = text;
  $("#notice").hidden = !text;
}

// Unlike a cookie, the token in localStorage is kept from the other ports of this host.
async function post(url, fields) {
  const headers = { "x-venire-token": localStorage.getItem("token") ?? "" };
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) }).catch(() => null);
  if (!response) return { problem: "The coordinator did not answer. See that it runs, and try again." };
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
    const reply = await post("/sign-in", { key });
    if (reply.token) {
      localStorage.setItem("token", reply.token);
      return enter();
    }
    if (signedOut) notify(reply.problem);
  }
  if (signedOut && (await fetch("/pulse")).ok) enter();
}

async function send(event) {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(".problem[role]")?.remove();
  const reply = await post(form.action, new FormData(form));
  if (reply.go) return location.assign(reply.go);
  form.ariaBusy = null;
  if (reply.html) {
    const target = document.getElementById(form.dataset.into);
    target.replaceChildren(...parse(reply.html).body.childNodes);
    target.querySelector("textarea, a.button").focus();
  } else {
    form.append(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: reply.problem }));
  }
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const focused = document.activeElement.href;
  $("#main").replaceWith(parse(await response.text()).querySelector("#main"));
  all("#main a").find((link) => link.href === focused)?.focus();
}

async function pulse() {
  try {
    const response = await fetch("/pulse");
    if (response.status === 401) return notify("Your session has ended. Run `venire console` for a new link.");
    const { waiting } = await response.json();
    const open = $("[data-open]")?.dataset.open;
    const listed = document.body.dataset.waiting.split(" ");
    if (waiting.join(" ") !== listed.join(" ")) {
      const settled = listed.includes(open) && !waiting.includes(open) && !$("form[aria-busy]");
      if (settled || $("[data-live]")) await refresh();
      document.body.dataset.waiting = waiting.join(" ");
    }
    Object.assign($("#count"), { textContent: waiting.length, hidden: !waiting.length });
    document.title = waiting.length ? `(${waiting.length}) ${title}` : title;
    notify("");
  } catch {
    notify("The coordinator is not answering, so this page may be out of date.");
  } finally {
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
  if (event.target.matches("textarea, input:not([type=radio])")) return key === "Escape" && event.target.blur();
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const control = all("[data-key]").find((one) => one.dataset.key === key);
  if (before === "g") {
    all("[data-go]").find((link) => link.dataset.go === key)?.click();
  } else if (key === "j" || key === "k") {
    const rows = all("[data-row]");
    rows[Math.max(0, rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1))]?.focus();
  } else if (key === "/") {
    $("#search") ? $("#search").select() : location.assign("/memory#search");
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
  addEventListener("keydown", onKey);
  showAges();
  pulse();
}
