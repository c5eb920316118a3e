// Switches between the views, and hands each the news.

import { byId, update } from "./dom.js";
import { noteRates, problems, showHealth } from "./health.js";
import { showLive, showPicture } from "./live.js";
import { showMemory } from "./memory.js";
import { follow, state } from "./robot.js";
import { showSimulator } from "./simulator.js";
import { disownLessons, showTeaching } from "./teach.js";

const VIEWS = new Map([
  ["live", [showLive, showTeaching, showSimulator]],
  ["memory", [showMemory]],
  ["health", [showHealth]],
]);

const currentView = () => (VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "live");

function show() {
  const count = problems().length;
  update(byId("problem-count"), { textContent: String(count), hidden: !count });
  update(byId("offline"), { hidden: state.connected !== false });
  update(byId("connection"), {
    textContent: state.connected ? state.namespace : "Connecting…",
    className: state.connected ? "connected" : "",
  });
  if (!state.connected) disownLessons();
  noteRates();
  for (const showPart of VIEWS.get(currentView())) showPart();
}

function switchView() {
  for (const name of VIEWS.keys()) {
    const chosen = name === currentView();
    byId(`${name}-view`).hidden = !chosen;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = chosen ? "page" : null;
  }
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show();
}

// Never a bare letter: typing a name with no field in focus must not undo a lesson.
function obeyShortcut(event) {
  if (!event.altKey || event.repeat || document.querySelector("dialog")) return;
  const target = [...document.querySelectorAll("[data-key]")].find(
    (candidate) => candidate.dataset.key === event.key.toLowerCase() && candidate.offsetParent,
  );
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  else target.click();
}

// On a Mac, Option alone types other characters.
if (navigator.platform.startsWith("Mac")) byId("modifier").textContent = "Control+Option";
addEventListener("keydown", obeyShortcut);
addEventListener("hashchange", switchView);
switchView();
follow({ isLive: () => currentView() === "live", onPicture: showPicture, onNews: show });
