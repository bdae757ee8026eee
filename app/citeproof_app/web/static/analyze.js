// The analysis form. Pasting an answer unticks the engines that the user did not choose, and the estimate beside the
// button follows the boxes.
"use strict";

{
  const form = document.querySelector("form[action='/analyses']");
  const estimate = document.getElementById("estimate");
  const COST_INPUTS = ["workspace", "engines", "verify", "findBrands", "localJudge", "like"];

  // The engines that the page ticked and the user has not touched. The server's fallback needs these inputs no more.
  const preticked = new Set();
  for (const input of form.querySelectorAll("[name=preticked]")) {
    preticked.add(input.value);
    input.remove();
  }
  // What the shown estimate is for. The server worked it out for the boxes that it ticked.
  let estimated = costInputs((input) => input.defaultChecked, "hasFacts" in estimate.dataset);

  function costInputs(isTicked, withFacts) {
    const inputs = [...form.elements].filter((input) => COST_INPUTS.includes(input.name));
    const sent = inputs.filter((input) => input.type === "hidden" || isTicked(input));
    const body = new URLSearchParams(sent.map((input) => [input.name, input.value]));
    if (withFacts) body.set("hasFacts", "on");
    return body;
  }

  function hasFacts() {
    const chosen = form.querySelector("[name=factsLibrary]:checked, [name=removedFacts]:not(:checked)");
    return Boolean(chosen || form.elements.factsText.value.trim() || form.elements.factsFiles.files.length);
  }

  async function updateEstimate() {
    const body = costInputs((input) => input.checked, hasFacts());
    if (String(body) === String(estimated)) return;
    estimated = body;
    estimate.ariaBusy = "true";
    let text = estimate.dataset.unknown;
    try {
      const response = await fetch("/analyses/estimate", { method: "POST", body });
      if (response.ok && !response.redirected) text = await response.text();
    } catch {
      // The server can't be reached, so the cost is shown as unknown.
    }
    if (estimated !== body) return; // a box has changed meanwhile, and its own reply will come
    estimate.textContent = text;
    estimate.ariaBusy = "false";
  }

  function hasPastedAnswer() {
    return [...form.querySelectorAll("[name=answers]")].some((box) => box.value.trim());
  }

  function untickUnchosenEngines() {
    const boxes = [...form.querySelectorAll("[name=engines]")];
    // Whoever unticked some engines has chosen the rest.
    if (boxes.some((box) => box.defaultChecked && !box.checked)) preticked.clear();
    for (const box of boxes) {
      if (box.checked && preticked.has(box.value)) {
        box.checked = false;
        document.getElementById("unticked").hidden = false;
      }
    }
    preticked.clear();
  }

  form.addEventListener("input", ({ target }) => {
    if (target.name === "engines") preticked.delete(target.value);
    if (target.name === "answers" && hasPastedAnswer()) untickUnchosenEngines();
    updateEstimate();
  });

  // Enter in a field would pay at once, so it goes to the button, which has the estimate beside it.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    form.querySelector("button.primary").focus();
  });

  function showPastedText() {
    for (const section of form.querySelectorAll("details")) {
      if ([...section.querySelectorAll("textarea")].some((box) => box.value.trim())) section.open = true;
    }
  }

  // After going back, the browser puts back what the user had typed and ticked, with no input event.
  window.addEventListener("pageshow", () => {
    setTimeout(() => {
      if (hasPastedAnswer()) preticked.clear();
      showPastedText();
      updateEstimate();
    });
  });
}
