// Small conveniences. Every page works without them.

// A background job's address answers {done, value, label}. The page reloads when the job is done.
for (const panel of document.querySelectorAll("[data-progress]")) {
  const poll = async (pause) => {
    const state = await fetch(panel.dataset.progress).then((answer) => answer.json()).catch(() => null);
    if (state?.done) return location.reload();
    if (state) {
      panel.querySelector("progress").value = state.value;
      const status = panel.querySelector("[role=status]");
      if (status.textContent !== state.label) status.textContent = state.label;
    }
    setTimeout(poll, pause, Math.min(pause * 1.2, 5000));
  };
  setTimeout(poll, 300, 300);
}

for (const button of document.querySelectorAll("[data-print]")) button.addEventListener("click", () => print());
for (const field of document.querySelectorAll("[data-select]")) field.addEventListener("focus", () => field.select());

// A new course starts in its instructor's time zone.
for (const field of document.querySelectorAll("[data-own-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...field.options].some(({ value }) => value === zone)) field.value = zone;
}
