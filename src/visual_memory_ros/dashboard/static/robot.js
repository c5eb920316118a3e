// The link to the dashboard node: a stream of news, and calls to the services.

import { sleep } from "./dom.js";

const PATIENCE_MS = 8000;
const RETRY_MS = 1000;
const UNKNOWN = { answer: null, has_picture: false, memory: null, simulator: null, nodes: [] };

/** `connected` is null until the first attempt has ended. */
export const state = { ...UNKNOWN, connected: null, namespace: "" };

/** The service's reply. A refusal or a lost link gives `success: false` and a `message`. */
export const call = (service, fields = {}) =>
  fetchJson(`call/${service}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
  });

export async function fetchJson(path, options) {
  try {
    const response = await fetch(path, options);
    if (response.ok) return await response.json();
    return { success: false, message: `the dashboard refused: ${response.statusText}` };
  } catch {
    return { success: false, message: "the robot does not answer" };
  }
}

/** Keeps `state` up to date for ever, through restarts of the node. */
export async function follow(page) {
  for (;;) {
    await listen(page);
    Object.assign(state, UNKNOWN, { connected: false });
    page.onNews();
    await untilBack();
  }
}

function listen({ isLive, onPicture, onNews }) {
  const socket = new WebSocket(new URL("news", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return new Promise((ended) => {
    let watchdog;
    const end = () => {
      clearTimeout(watchdog);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      ended();
    };
    // Hidden tabs get no animation frames, so they stop asking and cost the robot nothing.
    const ask = () => {
      clearTimeout(watchdog);
      requestAnimationFrame(() => {
        if (socket.readyState !== WebSocket.OPEN) return;
        socket.send(isLive() ? "live" : "state");
        watchdog = setTimeout(end, PATIENCE_MS);
      });
    };
    watchdog = setTimeout(end, PATIENCE_MS);
    socket.onopen = ask;
    socket.onclose = end;
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) return onPicture(data);
      Object.assign(state, JSON.parse(data), { connected: true });
      ask();
      onNews();
    };
  });
}

async function untilBack() {
  for (;;) {
    await sleep(RETRY_MS);
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(".", { method: "HEAD", signal }).catch(() => null);
    if (response?.status === 401) location.reload(); // The token has changed.
    if (response?.ok) return;
  }
}
