// Each node's rate and delay, and what to do about a problem.

import { byId, capitalised, element, number, redraw, shape, update } from "./dom.js";
import { state } from "./robot.js";

const TREND_SECONDS = 60;
const STATUS = { ok: "Running", warning: "Needs help", silent: "Silent", awaited: "Waiting…" };
const FACTS = { memory_file: "File", profile: "Profile", revision: "Revision" };
const SILENT = "This node sends no reports. Start it, or check its namespace and ROS_DOMAIN_ID.";

/** Each node's rate, once a second while the page is open. */
const rates = new Map();
let notedAt = 0;

/** A robot with no head needs no pan_tilt, so its silence is no problem. */
export function problems() {
  return state.nodes
    .filter(({ name, status }) => status === "warning" || (status === "silent" && name !== "pan_tilt"))
    .map(({ name, problem }) => ({ name, advice: problem ?? SILENT }));
}

/** A node joins its problems, each a cause and a cure, with semicolons: one goes on each line. */
export const adviceLines = (advice) =>
  (advice.match(/[^; ][^;]*(;[^;]*)?/g) ?? []).map((line) => element("p", capitalised(line)));

export function noteRates() {
  const second = Math.floor(performance.now() / 1000);
  if (second === notedAt) return;
  notedAt = second;
  for (const { name, values } of state.nodes) {
    const recent = (rates.get(name) ?? []).filter(([at]) => second - at < TREND_SECONDS);
    if (values.rate_hz) recent.push([second, Number(values.rate_hz)]);
    rates.set(name, recent);
  }
}

export function showHealth() {
  const found = problems();
  const allHeard = state.nodes.length > 0 && state.nodes.every(({ status }) => status !== "awaited");
  const notice = ({ name, advice }) =>
    element("div.notice", element("h3", name), ...adviceLines(advice));
  redraw(byId("advice"), [found, allHeard], () => {
    if (found.length) return found.map(notice);
    if (allHeard) return [element("p.notice.good", "No node reports a problem.")];
    return [element("p.notice.plain", "Waiting for the nodes' reports…")];
  });
  redraw(byId("nodes"), [state.nodes, notedAt], () => state.nodes.map(row));

  const values = state.nodes.find(({ name }) => name === "short_term_memory")?.values ?? {};
  const facts = Object.entries(FACTS).map(([key, title]) => [title, values[key]]);
  update(byId("facts"), { hidden: !values.memory_file });
  redraw(byId("facts").lastChild, facts, () =>
    facts.flatMap(([title, value]) => [element("dt", title), element("dd", value)]),
  );
}

function row({ name, job, status, values }) {
  const seesFrames = Number(values.frames) > 0;
  const doing = values.paused === "True" ? "paused" : values.state;
  const word = status === "ok" && doing ? capitalised(doing) : STATUS[status];
  return element(
    "tr",
    element("th", { scope: "row" }, name, element("small", job)),
    element("td", element(`span.pill.${status}`, word)),
    element("td.trend", seesFrames && trend(rates.get(name) ?? [])),
    element("td", seesFrames ? `${values.rate_hz} Hz` : "–"),
    element("td", values.delay_ms ? `${number(Math.round(values.delay_ms))} ms` : "–"),
    element("td.dropped", seesFrames ? number(Number(values.dropped)) : "–"),
  );
}

function trend(samples) {
  const top = Math.max(1, ...samples.map(([, rate]) => rate));
  const points = samples.map(([at, rate]) => `${120 - 2 * (notedAt - at)},${25 - (22 * rate) / top}`);
  return shape(
    "svg",
    { width: 120, height: 27, "aria-hidden": true },
    shape("line", { x1: 0, x2: 120, y1: 25, y2: 25 }),
    shape("polyline", { points: points.join(" ") }),
  );
}
