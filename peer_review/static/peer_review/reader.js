// The reader: a PDF's text over its pages, comments drawn in place, and writing such comments.
// A place is what peer_review/models/places.py describes.

const MAX_QUOTE = 1000, MAX_CHOICES = 300;
const all = (root, selector) => [...root.querySelectorAll(selector)];
const partOf = (reader, place) => reader.querySelector(`[data-part="${CSS.escape(place.part)}"]`);

// Pages

const nearPages = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearPages.unobserve(target);
    for (const word of all(target, "[data-width]")) {
      const [width, gap] = word.dataset.width.split(" "), advance = width / (word.textContent.length - 1);
      word.style.setProperty("--advance", advance);
      word.style.setProperty("--gap", gap - advance);
    }
  }
}, { rootMargin: "100%" });

function setUp(work) {
  for (const line of all(work, "[data-box]")) {
    line.dataset.box.split(" ").forEach((value, index) => line.style.setProperty(["--left", "--top", "--height"][index], value));
  }
  for (const page of all(work, ".surface[data-page]")) nearPages.observe(page);
  for (const box of all(work, "[data-as-text]")) {
    box.addEventListener("change", () => box.parentElement.nextElementSibling.classList.toggle("text-alone", box.checked));
  }
  for (const player of all(work, "audio, video")) {
    const tell = () => { player.parentElement.nextElementSibling.hidden = false; };
    player.error ? tell() : player.addEventListener("error", tell);
  }
}

// What a worker is still preparing is fetched again and swapped in, so that nothing typed on the page is lost.
async function refreshWaiting(pause) {
  if (!document.querySelector("[data-waiting]")) return;
  await new Promise((resume) => setTimeout(resume, pause));
  const html = await fetch(location.href, { redirect: "manual" }).then((answer) => answer.text()).catch(() => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const stale of all(document, "[data-waiting]")) {
    const fresh = page.getElementById(stale.id);
    if (!fresh || fresh.matches("[data-waiting]")) continue;
    stale.replaceWith(fresh);
    setUp(fresh);
    fresh.dispatchEvent(new Event("prepared", { bubbles: true }));
  }
  refreshWaiting(Math.min(pause * 1.3, 15000));
}

// From the page to a place

function offsetIn(part, node, offset = 0) {
  const before = new Range();
  before.setStart(part, 0);
  before.setEnd(node, offset);
  return before.toString().length;
}

// Each text node that the span overlaps, with the overlap's ends in that node.
function piecesOf(part, start, end) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT), pieces = [];
  for (let at = 0, node; at < end && (node = walker.nextNode()); at += node.length) {
    if (at + node.length > start) pieces.push([node, Math.max(start - at, 0), Math.min(end - at, node.length)]);
  }
  return pieces;
}

function passageAt(part, start, end, element) {
  const text = part.textContent.slice(start, end), quote = text.trim().slice(0, MAX_QUOTE).toWellFormed();
  if (!quote) return null;
  start += text.length - text.trimStart().length;
  element ??= piecesOf(part, start, start + 1)[0][0].parentElement;
  const numberOf = (name) => Number(element.closest(`[data-${name}]`)?.dataset[name]) || undefined;
  return { part: part.dataset.part, quote, start, page: numberOf("page"), line: numberOf("line") };
}

function spotOn(part, surface, x, y) {
  const page = Number(surface.dataset.page) || undefined, within = (value) => Math.min(Math.max(Math.round(value * 10) / 10, 0), 100);
  return { part: part.dataset.part, surface: all(part, ".surface").indexOf(surface), page, x: within(x), y: within(y), start: offsetIn(part, surface) };
}

const momentIn = (part) => ({ part: part.dataset.part, seconds: Math.floor(part.firstElementChild.currentTime) });

function selectedPassage(reader) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0), part = all(reader, "[data-part]").find((each) => range.intersectsNode(each));
  if (!part) return null;
  const start = part.contains(range.startContainer) ? offsetIn(part, range.startContainer, range.startOffset) : 0;
  return passageAt(part, start, part.contains(range.endContainer) ? offsetIn(part, range.endContainer, range.endOffset) : Infinity);
}

// Sentences, or lines of code. None runs from one page to the next.
function unitsOf(part) {
  const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });
  const blocks = part.matches(".pages, .code") ? all(part, "[data-page], [data-line]") : [part];
  let at = 0;
  return blocks.flatMap((block) => {
    const text = block.textContent, start = at;
    at += text.length;
    const found = block.matches("[data-line]") ? [{ index: 0, segment: text }] : [...sentences.segment(text)];
    return found.filter(({ segment }) => segment.trim()).map(({ index, segment }) => ({ start: start + index, end: start + index + segment.length, text: segment, block }));
  });
}

function tappedPlace({ target, clientX, clientY }) {
  const part = target.closest("[data-part]"), surface = target.closest(".surface"), line = target.closest("[data-line]");
  if (!part || target.closest("a[href], audio, video")) return null;
  if (line) return passageAt(part, offsetIn(part, line), offsetIn(part, line) + line.textContent.length);
  if (surface && !target.closest("[data-box]")) {
    const box = surface.getBoundingClientRect();
    return spotOn(part, surface, (100 * (clientX - box.left)) / box.width, (100 * (clientY - box.top)) / box.height);
  }
  const { anchorNode, anchorOffset } = getSelection(), word = target.closest("[data-width]");
  if (!word && !part.contains(anchorNode)) return null;
  const at = word ? offsetIn(part, word) : offsetIn(part, anchorNode, anchorOffset), unit = unitsOf(part).find(({ end }) => at < end);
  return unit && passageAt(part, unit.start, unit.end);
}

// From a place to the page

// The work may have been handed in again since, so the quote is looked for near to where it was.
function draw(reader, place) {
  const part = partOf(reader, place);
  if (part && place.quote) {
    const text = part.textContent, near = place.start ?? 0;
    const found = [text.indexOf(place.quote, near), text.lastIndexOf(place.quote, near)].filter((at) => at >= 0);
    const [start] = found.sort((one, other) => Math.abs(one - near) - Math.abs(other - near));
    const pieces = start === undefined ? [] : piecesOf(part, start, start + place.quote.length);
    return pieces.filter(([node]) => node.data.replaceAll("\n", "")).map(([node, from, to]) => {
      const range = new Range(), mark = document.createElement("mark");
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(mark);
      return mark;
    });
  }
  const surface = part && all(part, ".surface")[place.surface];
  if (!surface) return [];
  const pin = surface.appendChild(Object.assign(document.createElement("mark"), { className: "pin" }));
  Object.assign(pin.style, { left: `${place.x}%`, top: `${place.y}%` });
  return [pin];
}

function erase(marks) {
  for (const mark of marks) mark.replaceWith(...mark.childNodes);
}

// `notes` are {place, item, marks}, where the item is the comment's entry in a list.
function redraw(reader, notes) {
  erase(all(reader, "[data-part] mark"));
  reader.normalize();
  for (const note of notes) note.marks = draw(reader, note.place);
}

function highlight(notes, current) {
  for (const note of notes) for (const each of [note.item, ...note.marks]) each.classList.toggle("current", current.includes(note));
}

function goTo(reader, { place, marks }) {
  const part = partOf(reader, place), player = part?.querySelector("audio, video");
  part?.closest("details.member")?.setAttribute("open", "");
  if (player) player.currentTime = place.seconds ?? 0;
  (marks[0] ?? part)?.scrollIntoView({ block: "center", inline: "nearest" });
}

const notesAt = (notes, target) => notes.filter(({ marks }) => marks.some((mark) => mark.contains(target)));

// Reading comments

function showComments(reader, list) {
  const notes = all(list, "[data-place]").map((item) => ({ item, place: JSON.parse(item.dataset.place) }));
  const popover = reader.querySelector("[popover]"), work = reader.querySelector(".work");
  const inMargin = () => getComputedStyle(list.parentElement).display === "grid";

  // In the margin each comment stands level with its passage, or else just below the comment before it.
  const align = () => {
    for (const { item } of notes) item.style.marginTop = "";
    for (const { item, marks, place } of inMargin() ? notes : []) {
      const target = marks[0] ?? partOf(reader, place), level = target?.closest(".member:not([open])") ?? target;
      if (level) item.style.marginTop = `${Math.max(level.getBoundingClientRect().top - item.getBoundingClientRect().top, 0)}px`;
    }
  };
  const open = (current) => {
    highlight(notes, current);
    const box = current[0].item.getBoundingClientRect();
    if (inMargin() && box.top >= 0 && box.bottom <= innerHeight) return;
    popover.firstElementChild.replaceChildren(...current.map(({ item }) => item.cloneNode(true)));
    popover.showPopover();
    popover.focus({ preventScroll: true });
    const covered = current[0].marks.at(-1)?.getBoundingClientRect().bottom - popover.getBoundingClientRect().top + 24;
    if (covered > 0) scrollBy(0, covered);
  };
  const start = () => {
    redraw(reader, notes);
    for (const { marks } of notes) marks[0]?.closest("details.member")?.setAttribute("open", "");
    align();
  };

  start();
  reader.addEventListener("prepared", start);
  new ResizeObserver(align).observe(work);
  reader.addEventListener("click", ({ target }) => {
    const shown = target.matches("[data-show]") && notes.find(({ item }) => item.contains(target)), marked = notesAt(notes, target);
    if (target.matches("[data-close]")) popover.hidePopover();
    else if (shown) {
      goTo(reader, shown);
      open([shown]);
    } else if (marked.length) open(marked);
  });
}

// Writing comments

function takeComments(reader, field) {
  const one = (selector) => field.querySelector(selector);
  const input = one("[type=hidden]"), dialog = one("dialog"), offer = one("[data-offer]"), list = one("ol");
  const search = one("[type=search]"), choice = one("select"), text = one("textarea");
  let notes = [], editing, offered, choices = [], preview = [];
  try {
    notes = JSON.parse(input.value || "[]").filter((note) => note.place?.part && note.text);
  } catch {
    // The form has said that they could not be read.
  }

  const describe = (place) => {
    const { seconds, page, line, surface, quote } = place, fill = (name, value) => field.dataset[name].replace("#", value);
    const label = seconds !== undefined ? fill("time", `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`)
      : page ? fill("page", page) : line ? fill("line", line) : surface !== undefined ? fill("picture", surface + 1) : "";
    const name = reader.querySelectorAll("[data-part]").length > 1 && partOf(reader, place)?.dataset.name;
    const words = quote && `“${quote.replace(/\s+/g, " ").replace(/^(.{140}).+/u, "$1…")}”`;
    return [name, label, words].filter(Boolean).join(" · ") || "…";
  };
  const show = () => {
    redraw(reader, notes);
    list.replaceChildren(...notes.map((note) => {
      note.item = one("template").content.firstElementChild.cloneNode(true);
      note.item.querySelector("[data-show]").textContent = describe(note.place);
      note.item.querySelector("p").textContent = note.text;
      return note.item;
    }));
    one("[data-written]").hidden = !notes.length;
  };
  // With each key, so that the form's draft holds a comment that is still being typed.
  const keep = () => {
    const written = notes.filter((note) => note.text.trim()).map((note) => ({ place: note.place, text: note.text.toWellFormed() }));
    input.value = written.length ? JSON.stringify(written) : "";
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const edit = (note, choosing = false) => {
    withdrawOffer();
    if (!notes.includes(note)) notes.push(note);
    editing = note;
    text.value = note.text;
    one("[data-chooser]").hidden = !choosing;
    one("[data-chosen]").hidden = choosing;
    one("[data-chosen]").textContent = describe(note.place);
    note.marks ??= draw(reader, note.place);
    dialog.showModal();
  };
  text.addEventListener("input", () => {
    editing.text = text.value;
    keep();
  });
  dialog.addEventListener("close", () => {
    notes = notes.filter((note) => note.text.trim());
    show();
    if (document.activeElement === document.body) (editing.item?.isConnected ? editing.item.lastElementChild : reader.querySelector("[data-choose]")).focus({ preventScroll: true });
  });

  // By mouse or touch: a selection or a tap puts a button next to it.
  const makeOffer = (place, x, y) => {
    offered = place;
    offer.hidden = false;
    const half = offer.offsetWidth / 2 + 8;
    Object.assign(offer.style, { left: `${Math.min(Math.max(x, half), innerWidth - half)}px`, top: `${Math.min(Math.max(y + 24, 8), innerHeight - 56)}px` });
  };
  const withdrawOffer = () => {
    erase(preview);
    [offered, preview, offer.hidden] = [undefined, [], true];
  };
  const offerSelection = () => {
    const place = !dialog.open && selectedPassage(reader), last = place && [...getSelection().getRangeAt(0).getClientRects()].at(-1);
    if (last) makeOffer(place, last.right, last.bottom);
    else if (!preview.length) withdrawOffer();
    return place;
  };
  document.addEventListener("selectionchange", offerSelection);
  document.addEventListener("scroll", () => offered && (preview.length ? withdrawOffer() : offerSelection()), true);
  document.addEventListener("pointerdown", ({ target }) => preview.length && target !== offer && !target.matches("[data-choose]") && withdrawOffer());
  // A press on a button would otherwise end the selection before the click.
  offer.addEventListener("mousedown", (event) => event.preventDefault());

  // By keyboard or screen reader: every sentence, line, page and picture is in a list that can be searched.
  const everyPlace = () => all(reader, "[data-part]").flatMap((part) => {
    if (part.matches(".audio, .video")) return [{ place: momentIn(part) }];
    const passages = unitsOf(part).map(({ start, end, text: quote, block }) => ({
      place: { part: part.dataset.part, quote: quote.trim(), page: block.dataset.page, line: block.dataset.line },
      exact: () => passageAt(part, start, end),
    }));
    return [...passages, ...all(part, ".surface").map((surface) => ({ place: spotOn(part, surface, 50, 5) }))];
  }).map((each) => ({ ...each, label: describe(each.place) }));
  const choose = () => {
    const chosen = choices[choice.value];
    if (!chosen) return;
    erase(editing.marks);
    editing.place = chosen.exact?.() ?? chosen.place;
    editing.marks = draw(reader, editing.place);
    goTo(reader, editing);
    if (editing.text) keep();
  };
  const narrow = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const fits = ({ label, place }) => words.every((word) => `${label} ${place.quote ?? ""}`.toLowerCase().includes(word));
    const found = [...choices.entries()].filter(([, each]) => fits(each)).slice(0, MAX_CHOICES);
    // With no match the last list stays, so that what is chosen is always in view.
    if (found.length) choice.replaceChildren(...found.map(([index, { label }]) => new Option(label, index)));
    choose();
  };
  search.addEventListener("input", narrow);
  choice.addEventListener("change", choose);
  one("[data-chooser]").addEventListener("input", (event) => event.stopPropagation());
  // Enter would hand in the whole review.
  one("[data-chooser]").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    text.focus();
  });

  reader.addEventListener("click", (event) => {
    const { target } = event, [marked] = notesAt(notes, target);
    if (target.matches("[data-this-moment]")) {
      const part = partOf(reader, { part: target.dataset.thisMoment });
      part.firstElementChild.pause();
      edit({ place: momentIn(part), text: "" });
    } else if (target.matches("[data-choose]")) {
      if (offered) return edit({ place: offered, text: "" });
      if (!(choices = everyPlace()).length) return;
      search.value = "";
      edit({ place: choices[0].place, text: "", marks: [] }, true);
      narrow();
    } else if (offerSelection()) {
      // The click that ends a drag.
    } else if (marked) edit(marked);
    else {
      const place = tappedPlace(event);
      if (!place) return;
      preview = draw(reader, place);
      makeOffer(place, event.clientX, event.clientY);
    }
  });
  field.addEventListener("click", ({ target }) => {
    const note = notes.find(({ item }) => item?.contains(target));
    if (target === offer) edit({ place: offered, text: "" });
    else if (target.matches("[data-edit]")) edit(note);
    else if (target.matches("[data-show]")) {
      highlight(notes, [note]);
      goTo(reader, note);
    } else if (target.matches("[data-done], [data-delete]")) {
      if (target.matches("[data-delete]")) editing.text = "";
      keep();
      dialog.close();
    }
  });
  reader.addEventListener("prepared", show);
  show();
}

for (const reader of all(document, "[data-reader]")) {
  const list = reader.querySelector("[data-passages]"), field = document.querySelector("[data-passages-field]");
  setUp(reader);
  if (list) showComments(reader, list);
  if (field && reader.matches("[data-commenting]")) takeComments(reader, field);
}
refreshWaiting(700);
