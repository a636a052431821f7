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

// On a phone the tabs scroll sideways, and the current one may lie beyond the edge.
for (const tab of document.querySelectorAll(".pr .tabs [aria-current=page]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
}

// A new course starts in its instructor's time zone.
for (const field of document.querySelectorAll("[data-own-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...field.options].some(({ value }) => value === zone)) field.value = zone;
}

// Shows or hides a form's notice that its sign-in has lapsed, and returns whether it has. Drafts use these two as well.
function noteSignedOut(form, answer) {
  const lapsed = answer.type === "opaqueredirect" || answer.status === 403;
  form.querySelector("[data-signed-out]").hidden = !lapsed;
  return lapsed;
}

// Signing in again changes the token, and any of our pages has the new one.
async function renewToken(form, page) {
  const token = form.elements.csrfmiddlewaretoken, fresh = new DOMParser().parseFromString(await page.text(), "text/html");
  token.value = fresh.querySelector(`[name=${token.name}]`)?.value ?? token.value;
}

// Sent after its sign-in has lapsed, a form would lose its text. So first ask for a page.
for (const form of document.querySelectorAll("form[data-session]")) {
  let renewing;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = await fetch(form.dataset.session, { redirect: "manual" });
    if (noteSignedOut(form, answer)) return;
    // The server knows a second click by its token, so both clicks must send the same one.
    await (renewing ??= renewToken(form, answer));
    form.submit();
  });
}

// Signing in changes the token, so a second click that came just after the first was answered would be refused.
for (const form of document.querySelectorAll("form:has([type=password])")) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < 5000) event.preventDefault();
    else sentAt = event.timeStamp;
  });
}

// A refused form comes back at the top of its page, and on a phone its first error is far below.
const refusal = document.querySelector(".pr .errorlist") ?? document.querySelector(".pr .error[role=alert]:not([hidden])");
if (refusal) {
  for (let fold = refusal; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  // A field names its own error, so a screen reader says both.
  const field = refusal.id && document.querySelector(`[aria-describedby~="${CSS.escape(refusal.id)}"]:is(input, select, textarea)`);
  const target = field && field.offsetParent ? field : refusal;
  if (target === refusal) refusal.tabIndex = -1;
  for (const other of document.querySelectorAll("[autofocus]")) other.autofocus = false;
  target.focus({ preventScroll: true });
  refusal.scrollIntoView({ block: "center" });
}
