// What a category rests on.

import { element, percent, styled } from "./dom.js";

const INKS = ["#f59e0b", "#1d4ed8", "#0d9488", "#9333ea", "#64748b"];

/** A stacked bar and its key; `most` limits the key to the largest shares. */
export function restsOn(label, most) {
  const shares = label.channels
    .map((name, i) => ({ name, share: label.channel_shares[i], ink: INKS[i % INKS.length] }))
    .filter(({ share }) => share >= 0.005)
    .sort((a, b) => b.share - a.share);
  const parts = shares.map(({ share, ink }) =>
    styled(element("i"), { flexGrow: share, background: ink }),
  );
  const key = shares.slice(0, most).map(({ name, share }) => `${name} ${percent(share)}`);
  return element(
    "div.rests-on",
    element("div.stack", ...parts),
    element("small", key.join(" · ") || "not consolidated yet"),
  );
}
