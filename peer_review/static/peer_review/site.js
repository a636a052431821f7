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
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = await fetch(form.dataset.session, { redirect: "manual" });
    if (noteSignedOut(form, answer)) return;
    await renewToken(form, answer);
    form.submit();
  });
}
