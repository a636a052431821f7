// Keeps the count of each talk's ratings fresh. Without this, a reload does the same.
const PAUSE = 2000;

for (const panel of document.querySelectorAll("[data-counts]")) {
  const poll = async () => {
    const counts = document.hidden ? null : await fetch(panel.dataset.counts).then((answer) => answer.json()).catch(() => null);
    if (counts) for (const figure of panel.querySelectorAll("[data-talk]")) figure.textContent = counts[figure.dataset.talk] ?? 0;
    setTimeout(poll, PAUSE);
  };
  setTimeout(poll, PAUSE);
}
