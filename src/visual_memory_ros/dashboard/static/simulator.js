// Chooses what the simulated hand shows.

import { byId, capitalised, element, redraw, update } from "./dom.js";
import { call, state } from "./robot.js";

export function showSimulator() {
  const { simulator } = state;
  update(byId("simulator"), { hidden: !simulator });
  if (!simulator) return;
  redraw(byId("choices"), simulator.choices, () =>
    ["", ...simulator.choices].map((value) =>
      element("button.chip", { value, onclick: () => hold(value) }, value || "nothing"),
    ),
  );
  for (const button of byId("choices").children) {
    update(button, { ariaPressed: String(button.value === simulator.showing) });
  }
}

async function hold(choice) {
  const reply = await call("simulator/show", { choice, roam: byId("roam").checked });
  if (reply.success) return;
  update(byId("outcome"), { textContent: capitalised(reply.message), className: "bad" });
}

byId("roam").onchange = () => hold(state.simulator.showing);
