// The rubric editor, drafts that save as they are typed, and deadlines in the reader's own time zone. Loads after site.js.

for (const list of document.querySelectorAll("[data-criteria]")) {
  const add = document.querySelector("[data-add-criterion]");
  let added = 0;
  add?.addEventListener("click", () => {
    const blank = document.querySelector("[data-blank-criterion]").innerHTML;
    list.insertAdjacentHTML("beforeend", blank.replace(/(="|id_)new(?=[-"])/g, `$1new${++added}`));
    list.lastElementChild.querySelector("input:not([type=hidden])").focus();
  });
  list.addEventListener("click", ({ target }) => {
    const criterion = target.closest("[data-criterion]");
    if (target.matches("[data-move-up]")) {
      criterion.previousElementSibling?.before(criterion);
      criterion.querySelector("input:not([type=hidden])").focus();
    } else if (target.matches("[data-remove]")) {
      criterion.remove();
      add.focus();
    }
  });
}

// A browser that refuses a field in a closed fold sends nothing and says nothing, so the fold opens.
addEventListener("invalid", ({ target }) => {
  for (const fold of document.querySelectorAll("details")) fold.open ||= fold.contains(target);
}, true);

for (const note of document.querySelectorAll("[data-moment]")) {
  const moment = new Date(note.dataset.moment);
  if (-60 * moment.getTimezoneOffset() === Number(note.dataset.offset)) continue;
  const local = moment.toLocaleString(document.documentElement.lang || undefined, { dateStyle: "full", timeStyle: "short" });
  note.textContent = `${note.dataset.label} ${local}`;
  note.hidden = false;
}

// The browser checks the size before sending, since a server that refuses a large request cannot show the form again.
for (const input of document.querySelectorAll("[data-most-bytes]")) {
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > Number(input.dataset.mostBytes) ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

// Holds text only until the server has it, so a shared computer keeps nothing. It may be full or switched off.
const withStorage = (use) => {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
};

for (const form of document.querySelectorAll("form[data-draft]")) {
  const PAUSE = 1000, RETRY = 10000;
  const status = form.querySelector("[data-draft-status]");
  const token = form.elements.csrfmiddlewaretoken;
  const prefix = `peer-review-draft ${form.dataset.draft} `, key = prefix + form.elements.tab.value;
  const say = (state) => { status.textContent = status.dataset[state]; };
  const typed = () => JSON.stringify([...new FormData(form)].filter(([name, value]) => typeof value === "string" && name !== token.name));

  const post = (entries) => {
    const body = new FormData();
    for (const [name, value] of [...JSON.parse(entries), [token.name, token.value], ["draft", "quietly"]]) body.append(name, value);
    return fetch(form.action, { method: "POST", body, redirect: "manual" });
  };
  const send = async (entries) => {
    let answer = await post(entries);
    if (answer.status === 403) {
      await renewToken(form, await fetch(form.action));
      answer = await post(entries);
    }
    noteSignedOut(form, answer);
    return answer.status === 204;
  };

  let timer, unsaved = false, touched = false, saving = Promise.resolve();
  const saveNow = async () => {
    const entries = typed(), saved = await send(entries).catch(() => false);
    if (!saved) {
      say("unsaved");
      clearTimeout(timer);
      timer = setTimeout(save, RETRY);
    } else if (entries === typed()) {
      unsaved = false;
      withStorage((storage) => storage.removeItem(key));
      say(form.elements.files?.value ? "files" : "saved");
    }
    return saved;
  };
  // One at a time, so that an older save cannot land after a newer one.
  const save = () => {
    clearTimeout(timer);
    timer = undefined;
    return (saving = saving.then(saveNow));
  };

  say("ready");
  form.addEventListener("input", () => {
    unsaved = touched = true;
    withStorage((storage) => storage.setItem(key, typed()));
    say("saving");
    timer ??= setTimeout(save, PAUSE);
  });
  document.addEventListener("visibilitychange", () => unsaved && save());
  // Saving first proves that the session still holds, and the form is sent only then.
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = true;
    if (await save()) form.submit();
    else button.disabled = false;
  });

  // Text that an earlier tab could not save goes to the server now, and the page then shows it.
  const leftovers = withStorage((storage) => Object.entries(storage).filter(([name]) => name.startsWith(prefix))) ?? [];
  (async () => {
    let recovered = false;
    for (const [name, entries] of leftovers) {
      if (!(await send(entries).catch(() => false))) continue;
      localStorage.removeItem(name);
      recovered = true;
    }
    if (recovered && !touched) location.replace(form.action);
  })();
}
