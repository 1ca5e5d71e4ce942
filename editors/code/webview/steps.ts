// A run, one state at a time, with the redex marked.

import type { Steps } from "../src/report";
import { button, element, exportButton, onKeys, ruleName } from "./dom";

export function drawSteps({ frames, hidden, latex }: Steps): HTMLElement {
  const last = frames.length - 1;
  const stepsBefore = (at: number) => (at === last && hidden > 0 ? at - 1 + hidden : at);
  const slider = Object.assign(element("input"), { type: "range", min: "0", max: `${last}`, ariaLabel: "Step" });
  const position = element("span.position");
  const states = element("div.states");
  states.ariaLive = "polite";

  const go = (to: number): void => {
    const at = Math.max(0, Math.min(to, last));
    const [frame, next] = frames.slice(at, at + 2);
    slider.value = `${at}`;
    position.textContent = `${stepsBefore(at)} of ${stepsBefore(last)} taken`;
    const parts = frame?.parts.map((part, index) => (index % 2 ? element("mark", part) : part)) ?? [];
    states.replaceChildren(element("div.state", ...parts));
    if (!next) return;
    const how = frame?.rule ? ruleName(frame.rule) : hidden > 0 && at + 1 === last ? `${hidden} more steps` : "";
    states.append(element("div.arrow", "↓ ", how), element("div.state.next", next.parts.join("")));
  };
  const to = (target: () => number) => () => {
    go(target());
  };
  const [back, forward] = [to(() => slider.valueAsNumber - 1), to(() => slider.valueAsNumber + 1)];
  slider.addEventListener("input", to(() => slider.valueAsNumber));
  const controls = [button("Back", back), button("Step", forward), slider, position];
  const stepper = element("figure.stepper", element("div.tools", ...controls, exportButton("LaTeX", "tex", () => latex)), states);
  stepper.tabIndex = 0;
  onKeys(stepper, { ArrowLeft: back, ArrowRight: forward, Home: to(() => 0), End: to(() => last) });
  go(0);
  return stepper;
}
