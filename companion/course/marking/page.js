// The marking page. It never waits for the disk: an action is queued and drawn at once, and the
// answers that come next are fetched ahead. What is drawn is the server's last word plus the queue,
// so that a key does the same whether or not the one before it has been saved.

const $ = (id) => document.getElementById(id);
const words = JSON.parse(document.body.dataset.words);
const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const letters = (cells) => [...new Set(cells.rubric.toLowerCase().match(/\w/g))];

let state; // the server's last word on one question
let wanted = location.hash.slice(1); // the question that should be shown
let key; // of the student who is shown
let shown, listed, editing, isBusy, isPaused;
const queue = []; // actions that are not yet saved
const undoable = [];
const answers = new Map();

const current = () => state.students.find((student) => student.key === key);
const queued = (student) =>
  queue.filter((action) => action.key === student.key && action.question === state.question);
const queuedItems = () => queue.filter((action) => !action.key && action.question === state.question);
const cellsOf = (student) => Object.assign({}, student.cells, ...queued(student).map((a) => a.cells));
const hasValue = (letter) => typeof items()[letter]?.cost === "number";
const isMarked = (student) => markOf(student) !== "";

// A new item takes the first free letter, and one without a text is removed.
function items() {
  const all = { ...state.items };
  for (const { letter, text, cost } of queuedItems()) {
    const place = letter || [..."abcdefghijklmnopqrstuvwxyz"].find((free) => !all[free]);
    if (place && text) all[place] = { text, cost: cost ? Number(cost) : null };
    else delete all[place];
  }
  return all;
}

function markOf(student) {
  if (!queued(student).length && !queuedItems().length) return student.mark ?? "";
  const cells = cellsOf(student), costs = letters(cells).filter(hasValue).map((l) => items()[l].cost);
  if (cells.written || !costs.length) return cells.written;
  return Math.max(0, Number(costs.reduce((left, cost) => left - cost, state.points).toFixed(6)));
}

// What was typed, tidied, or null if it is neither empty nor a number from 0 to the full mark.
function asMarks(typed) {
  const text = typed.normalize("NFKC").trim().replace(",", ".");
  return /^(\d+\.?\d*|\.\d+|)$/.test(text) && Number(text) <= state.points ? text : null;
}

// Talking to the server

async function request(name, query, body) {
  const address = `${name}?${new URLSearchParams(query)}`;
  const reply = await fetch(address, body && { method: "POST", body }).catch(() => null);
  const text = reply ? await reply.text() : words.stopped;
  if (!reply?.ok) throw Object.assign(new Error(text), { isRefused: reply?.status === 400 });
  return text;
}

// Send what is queued, and take in whatever has changed, in the CSV too.
async function sync() {
  if (isBusy) return;
  isBusy = true;
  const names = $("names").checked ? "yes" : "", question = wanted;
  const stamp = state?.question === question && state.names === names ? state.stamp : "";
  // An item goes alone: it can be refused, and must not take marks with it.
  const firstItem = queue.findIndex((action) => !action.key);
  const sent = queue.slice(0, firstItem < 0 ? undefined : firstItem || 1);
  try {
    const fresh = JSON.parse(await request("state", { question, names, stamp }, JSON.stringify(sent)));
    queue.splice(0, sent.length);
    if (isPaused || fresh?.warning) warn(fresh?.warning);
    isPaused = false;
    if (fresh && question === wanted) adopt({ ...fresh, names });
  } catch (error) {
    isPaused = !error.isRefused;
    warn(isPaused ? `${words.failed} ${error.message}` : error.message);
    if (error.isRefused) {
      queue.splice(0, sent.length);
      wanted = state?.question ?? "";
    }
  }
  isBusy = false;
  $("tools").inert = isPaused;
  if (state) draw();
  const isBehind = queue.length || question !== wanted || Boolean(names) !== $("names").checked;
  if (isBehind && !isPaused) sync();
}

function adopt(fresh) {
  const before = state;
  state = fresh;
  history.replaceState(null, "", `#${wanted = state.question}`);
  if (before?.question !== state.question) {
    for (const [id, html] of Object.entries(state.texts)) $(id).innerHTML = html;
    key = (state.students.find((student) => !isMarked(student)) ?? state.students[0])?.key;
  }
  if (before?.question !== state.question || String(titles(before)) !== String(titles(state))) {
    $("question").replaceChildren(...state.questions.map((q, i) => new Option(titles(state)[i], q.name)));
  }
  $("question").value = state.question;
}

const titles = ({ questions, students }) =>
  questions.map((question) => `${question.title} (${question.marked}/${students.length})`);
const nameOf = (student) => `${state.question} ${student.key} ${student.work}`;

function fetchAnswer(student) {
  const name = nameOf(student);
  if (!answers.has(name)) {
    const answer = request("answer", { key: student.key, question: state.question });
    answer.catch(() => answers.delete(name));
    answers.set(name, answer);
    if (answers.size > 30) answers.delete(answers.keys().next().value);
  }
  return answers.get(name);
}

// Drawing

function warn(text) {
  $("alert").textContent = text ?? "";
  $("alert").hidden = !text;
}

function itemRow([letter, item]) {
  const row = $("row").content.cloneNode(true);
  row.querySelector("kbd").textContent = row.querySelector(".give").dataset.letter = letter;
  if (item.html) row.querySelector("span").innerHTML = item.html;
  else row.querySelector("span").textContent = item.text;
  row.querySelector("b").textContent = item.cost ? `−${item.cost}` : item.cost;
  row.querySelector(".give").onclick = () => toggle(letter);
  row.querySelector(".edit").onclick = () => editItem(letter);
  return row;
}

function draw() {
  const student = current(), count = state.students.length;
  $("status").textContent = queue.length ? words.saving : words.saved;
  $("finished").hidden = queue.length > 0 || state.questions.some((q) => q.marked < count);
  if (listed !== JSON.stringify(items())) {
    listed = JSON.stringify(items());
    $("items").replaceChildren(...Object.entries(items()).sort().map(itemRow));
  }
  if (!student) return;
  const cells = cellsOf(student), number = state.students.indexOf(student) + 1;
  const name = $("names").checked && student.name;
  $("who").textContent = fill(words.answer, { number, count }) + (name ? ` · ${name}` : "");
  $("note").textContent = student.note;
  $("note").hidden = !student.note;
  $("points").textContent = state.points;
  $("typed").hidden = !(cells.written && letters(cells).some(hasValue));
  for (const [id, text] of [["mark", cells.written || markOf(student)], ["comment", cells.comment]]) {
    if (document.activeElement !== $(id) || shown !== nameOf(student)) $(id).value = text;
  }
  for (const button of $("items").querySelectorAll(".give")) {
    button.ariaPressed = letters(cells).includes(button.dataset.letter);
  }
  if (shown !== nameOf(student)) showAnswer(student);
}

async function showAnswer(student) {
  const name = shown = nameOf(student);
  $("answer").replaceChildren();
  $("answer").ariaBusy = true;
  $("all").open = false;
  const html = await fetchAnswer(student).catch(() => null);
  if (shown !== name) return;
  if (html === null) return shown = null; // the next draw tries again
  $("answer").innerHTML = html;
  $("answer").ariaBusy = false;
  $("sheet").scrollTop = 0;
  $("sheet").scrollIntoView({ block: "nearest" });
  [...unmarked().slice(0, 3), neighbour(1)].forEach(fetchAnswer);
}

// Marking

function act(action) {
  warn("");
  queue.push(action);
  draw();
  sync();
}

const change = (cells) => ({ question: state.question, key, version: current().version, cells });

function remember(names) {
  undoable.push(change(Object.fromEntries(names.map((name) => [name, cellsOf(current())[name]]))));
}

function setCells(cells) {
  remember(Object.keys(cells));
  act(change(cells));
}

function setMark(typed) {
  if (asMarks(typed) === null) warn(fill(words.range, state));
  else setCells({ written: asMarks(typed) });
}

// An item with a value takes the place of a typed mark.
function toggle(letter) {
  const given = new Set(letters(cellsOf(current())));
  const isNew = !given.delete(letter);
  if (isNew) given.add(letter);
  setCells({ rubric: [...given].sort().join(" "), ...(isNew && hasValue(letter) && { written: "" }) });
}

function undo() {
  if (undoable.at(-1)?.question !== state.question) return;
  key = undoable.at(-1).key;
  act(undoable.pop());
}

function editItem(letter) {
  editing = { question: state.question, letter };
  $("text").value = items()[letter]?.text ?? "";
  $("cost").value = items()[letter]?.cost ?? "";
  checkCost();
  $("editor").showModal();
}

const typedCost = () => asMarks($("cost").value.replace(/^\s*[-−]/, ""));
const checkCost = () => $("cost").setCustomValidity(typedCost() === null ? fill(words.range, state) : "");

function neighbour(step) {
  return state.students.at((state.students.indexOf(current()) + step) % state.students.length);
}

function unmarked() {
  const all = state.students, i = all.indexOf(current());
  return [...all.slice(i + 1), ...all.slice(0, i)].filter((student) => !isMarked(student));
}

function go(student) {
  key = student.key;
  draw();
}

// When this question is done, on to the next that is not.
function next() {
  const [student] = unmarked();
  if (student) return go(student);
  const isWaiting = (q) => q.name !== state.question && q.marked < state.students.length;
  if (isMarked(current())) wanted = state.questions.find(isWaiting)?.name ?? wanted;
  sync();
}

const KEYS = {
  Enter: next,
  ArrowLeft: () => go(neighbour(-1)),
  ArrowRight: () => go(neighbour(1)),
  Backspace: () => setMark(""),
  ".": () => setMark(`${Math.floor(Number($("mark").value) || 0)}.5`),
  "/": () => $("comment").focus(),
  "+": () => editItem(""),
};

let lastDigit = {};

// Where a question has ten marks or more, 1 then 2 is 12.
function digit(pressed) {
  const both = lastDigit.shown === shown && lastDigit.count === undoable.length && lastDigit.text + pressed;
  const text = both && Number(both) <= state.points ? String(Number(both)) : pressed;
  setMark(text);
  lastDigit = { shown, text, count: undoable.length };
}

document.addEventListener("keydown", (event) => {
  if (!state || !current() || $("editor").open || event.isComposing || event.altKey) return;
  const pressed = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target.matches("#mark, #comment")) {
    if (pressed !== "Escape" && (pressed !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    return event.target.blur();
  }
  if (event.target.matches("select") || (pressed === "Enter" && event.target.matches("button, summary"))) return;
  let action = KEYS[pressed];
  if (event.ctrlKey || event.metaKey) action = pressed === "z" && undo;
  else if (/^\d$/.test(pressed)) action = () => digit(pressed);
  else if (Object.hasOwn(items(), pressed)) action = () => toggle(pressed);
  if (!action) return;
  event.preventDefault();
  // No key may mark an answer that the marker has not been shown.
  const isUnseen = wanted !== state.question || ($("answer").ariaBusy === "true" && action !== undo);
  if (!isPaused && !isUnseen && !(event.repeat && pressed.length === 1)) action();
});

// After a click, Enter still means "next", and does not press that button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary, #names")?.blur());
$("mark").onchange = () => setMark($("mark").value);
$("comment").onfocus = () => remember(["comment"]);
$("comment").onchange = sync;
$("comment").oninput = () => { // saved within the second, and not at each letter
  queue.push(change({ comment: $("comment").value }));
  draw();
};
$("next").onclick = next;
$("back").onclick = KEYS.ArrowLeft;
$("add").onclick = KEYS["+"];
$("cancel").onclick = () => $("editor").close();
$("cost").oninput = checkCost;
$("item").onsubmit = () => act({ ...editing, text: $("text").value.trim(), cost: typedCost() });
$("names").onchange = sync;
$("question").onchange = () => {
  wanted = $("question").value;
  $("question").blur();
  sync();
};
$("all").ontoggle = async () => {
  const name = shown;
  $("all-work").replaceChildren();
  const html = $("all").open ? await request("answer", { key }).catch(() => "") : "";
  if (name === shown) $("all-work").innerHTML = html;
};
addEventListener("beforeunload", (event) => queue.length && event.preventDefault());
setInterval(sync, 1000);
sync();
