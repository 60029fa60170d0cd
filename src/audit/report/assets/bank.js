// The bank, the chosen line's evidence, and the last tick's verdicts.

function verdictView({ kind, claim, correction, reason, evidence }) {
  const state = (it) => (it.time !== null ? `holds from ${seconds(it.time)}` : it.is_unknown ? "is not known" : "does not hold");
  const details = evidence.map((it) => `${it.predicate} ${state(it)}: ${it.detail}`);
  const isRetold = evidence.length && reason === evidence.map((it) => it.detail).join("; ");
  return make(
    "div",
    { className: "verdict" },
    make("b", { className: `tag ${kind}` }, kind),
    correction && correction !== claim ? `${claim} → ${correction}` : claim,
    ...[...(isRetold ? [] : [reason]), ...details].map((text) => make("small", {}, text)),
  );
}

// The buttons are made once and then only hidden, so that the one with the focus keeps it.
function fillBank(choose) {
  for (const line of lines) {
    line.note = make("small", {}, `not written until ${seconds(line.tick.when.time)}`);
    const marks = line.source === "Model" ? [make("span", { className: "tag defer" }, "model")] : [];
    line.button = make("button", { onclick: () => choose(line) }, make("b", {}, line.index), ...marks, line.text, line.note);
    byId("bank").append(make("li", {}, line.button));
  }
}

function showBank(known, chosen) {
  const bank = byId("bank");
  const isWritten = (line) => line.tick.when.seq <= (known?.when.seq ?? -1);
  for (const line of lines) {
    const isShown = isWritten(line) || line === chosen;
    if (!isShown && document.activeElement === line.button) bank.focus({ preventScroll: true });
    line.button.parentElement.hidden = !isShown;
    line.button.className = !isWritten(line) ? "unwritten" : line.tick === known ? "new" : "";
    line.button.setAttribute("aria-current", line === chosen);
    line.note.hidden = isWritten(line);
  }
  const inView = (chosen ?? lines.findLast(isWritten))?.button.parentElement;
  if (inView) bank.scrollTop = clamp(bank.scrollTop, inView.offsetTop + inView.offsetHeight - bank.clientHeight, inView.offsetTop);

  byId("evidence").hidden = !chosen;
  if (!chosen) return;
  const ruled = chosen.tick.verdicts.filter((it) => (it.correction ?? it.claim) === chosen.text);
  const heading = `Line ${chosen.index}: from the ${chosen.source.toLowerCase()}, true from ${seconds(chosen.time)}`;
  byId("evidence").replaceChildren(make("h2", {}, heading), ...ruled.map(verdictView));
}

function showTick(known, recorded) {
  const row = (id, name, text) => byId(id).replaceChildren(...(text ? [make("b", {}, `${name}: `), text] : []));
  row("subgoal", known?.hold ? "Holding" : "Subgoal", known?.hold || known?.subgoal?.text);
  row("awaiting", "Evidence", known?.hold ? "" : known?.awaiting);
  row("recorded", "As recorded", recorded?.text);
  row("reference", "Reference", known?.reference?.text);
  const verdicts = known ? [...known.verdicts, known.ruling, ...known.gates].filter(Boolean) : [];
  const answers = Object.entries(known?.answers ?? {}).filter(([, answer]) => answer);
  byId("verdicts").replaceChildren(
    ...verdicts.map(verdictView),
    ...answers.flatMap(([agent, answer]) => [make("h2", {}, `${agent}'s raw answer`), make("pre", {}, answer)]),
  );
}
