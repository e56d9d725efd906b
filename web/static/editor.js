// The editor's page: its buttons and dialogs, and the result of the latest job.
import { CodeView } from './code_view.js';
import { Draft } from './draft.js';
import { isFinished, pause, replaceContent, request, requestJson } from './request.js';

const element = (id) => document.getElementById(id);
const { lab, account, lastJob } = element('workspace').dataset;
let watchedJob = null;
let isSending = false;

function warn(text) {
  element('alert').textContent = text;
  element('alert').hidden = !text;
}

// Wraps an event's handler, so that a failure is shown.
function reporting(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      element('files-dialog').close();
      warn(error.message);
    }
  };
}

const draft = new Draft(account, lab, {
  onState: (text) => { element('saved').textContent = text; },
  onProblem: warn,
  onOtherEdit: () => warn('Another tab or computer had saved different code. That version is kept under Files and drafts.'),
});

const code = new CodeView(element('code'), element('files'), {
  onChange: (files) => draft.change(files),
  onCheck: () => element('check').click(),
  onSave: () => { draft.save(); },
});

// Findings go on the lines only if the code is still what was sent.
async function watch(job, sentFiles) {
  watchedJob = job;
  let shown = '';
  let hasFailed = false;
  do {
    try {
      const html = await (await request(`/jobs/${job}/panel`)).text();
      if (watchedJob !== job) return;
      if (html !== shown) {
        replaceContent(element('result'), html);
        element('announcer').textContent = element('result').querySelector('[data-announce]').textContent;
      }
      shown = html;
      if (hasFailed) warn('');
      hasFailed = false;
      if (isFinished(element('result'))) break;
    } catch (error) {
      warn(error.message);
      if (error.status === 404) return;
      hasFailed = true;
    }
    await pause(hasFailed ? 3 : 0.5);
  } while (watchedJob === job);
  if (watchedJob !== job || JSON.stringify(code.files()) !== JSON.stringify(sentFiles)) return;
  code.mark([...element('result').querySelectorAll('[data-note]')].map((link) => link.dataset));
}

async function send(path, otherFiles = []) {
  if (isSending) return;
  const files = code.files();
  const body = new FormData();
  for (const [name, text] of Object.entries(files)) body.append('file', new Blob([text]), name);
  for (const file of otherFiles) body.append('file', file, file.name);
  isSending = true;
  warn('');
  draft.save();
  try {
    const { job } = await requestJson(`/labs/${lab}/${path}`, { method: 'POST', body });
    code.mark([]);
    watch(job, files);
    element('result').scrollIntoView({ block: 'nearest' });
  } finally {
    isSending = false;
  }
}

// The server answers 503 while it prepares a lab for its first run.
async function run(profile, triesLeft = 20) {
  try {
    await send(`runs?${new URLSearchParams({ case: element('case').value.trim(), profile })}`);
  } catch (error) {
    if (error.status !== 503 || triesLeft === 0) throw error;
    warn('The server is preparing this lab. Your run will start in a few seconds.');
    await pause(3);
    await run(profile, triesLeft - 1);
  }
}

// The draft is saved first, so that the server has all that is about to be replaced.
async function replaceFiles(files) {
  if (!await draft.save()) throw new Error('Your draft is not saved yet, so nothing was replaced. Try again soon.');
  code.show(files);
  draft.change(code.files(), 'replace');
  element('files-dialog').close();
  await draft.save();
}

// Source files join the draft. An archive or a notebook takes its place.
async function upload(chosen) {
  if (chosen.length === 0) return;
  if (chosen.every((file) => /(\.(cu|cuh|c|cc|cpp|cxx|cl|clh|h|hh|hpp|hxx|inc|inl)|^makefile)$/i.test(file.name))) {
    const files = code.files();
    for (const file of chosen) {
      const bytes = new Uint8Array(await file.arrayBuffer());
      const encoding = { 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0]];
      files[file.name] = new TextDecoder(encoding).decode(bytes);
    }
    await replaceFiles(files);
    code.open(chosen[0].name);
    return;
  }
  const body = new FormData();
  for (const file of chosen) body.append('file', file, file.name);
  const { files, unread } = await requestJson(`/labs/${lab}/unpack`, { method: 'POST', body });
  await replaceFiles(files);
  warn(unread.length > 0 ? `Some code in these files was not taken: ${unread.join(', ')}.` : '');
}

async function openFilesDialog() {
  await draft.save();
  const { earlier } = await draft.fetch();
  const items = earlier.map(({ id, saved }) => {
    const item = document.createElement('li');
    const button = item.appendChild(document.createElement('button'));
    button.className = 'link';
    button.textContent = `Restore ${saved}`;
    button.onclick = reporting(async () => replaceFiles((await requestJson(`/labs/${lab}/drafts/${id}`)).files));
    return item;
  });
  if (items.length === 0) items.push(Object.assign(document.createElement('li'), { textContent: 'None yet.' }));
  element('earlier').replaceChildren(...items);
  element('remove-file').textContent = `Remove ${code.name}`;
  element('remove-file').hidden = code.isReadOnly();
  element('upload').value = '';
  element('files-dialog').showModal();
}

async function openSubmitDialog() {
  const answer = await draft.fetch();
  element('submit-files').textContent = `You are handing in ${Object.keys(code.files()).join(', ')}.`;
  element('submit-attempt').textContent = answer.next_attempt;
  element('submit-late').textContent = answer.lateness;
  element('submit-late').hidden = !answer.lateness;
  element('submit-dialog').showModal();
}

// A tab that has been left open takes up what was saved elsewhere.
async function catchUp() {
  if (!draft.isSaved) return;
  const { changes } = draft;
  const answer = await draft.fetch();
  if (draft.changes !== changes || answer.version === draft.version) return;
  draft.take(answer);
  code.show(answer.files);
}

function connectControls() {
  element('check').onclick = reporting(() => send('checks'));
  element('run').onclick = reporting(() => run(0));
  element('profile').onclick = reporting(() => run(1));
  element('submit').onclick = reporting(openSubmitDialog);
  element('submit-now').onclick = reporting(async () => {
    if (isSending) throw new Error('Nothing was submitted, because another upload is under way. Submit again.');
    await send('submissions', [...element('write-up').files]).catch((error) => {
      throw new Error(`${error.status ? 'Nothing was submitted.' : 'Your work may not have arrived: look under Submissions.'} ${error.message}`);
    });
  });
  element('manage').onclick = reporting(openFilesDialog);
  element('upload').onchange = reporting(({ target }) => upload([...target.files]));
  element('add-file').onsubmit = reporting(async (event) => {
    event.preventDefault();
    const name = element('new-name').value;
    if (!code.documents.has(name)) await replaceFiles({ ...code.files(), [name]: '' });
    element('files-dialog').close();
    code.goTo(name, 1);
  });
  element('remove-file').onclick = reporting(() => {
    const files = code.files();
    delete files[code.name];
    return replaceFiles(files);
  });
  for (const button of document.querySelectorAll('[data-template]')) {
    button.onclick = reporting(async () =>
      replaceFiles((await requestJson(`/labs/${lab}/templates/${button.dataset.template}`)).files));
  }
  element('result').onclick = (event) => {
    const { file, line, case: testCase } = event.target.dataset;
    if (file && code.goTo(file, Number(line))) event.preventDefault();
    if (!testCase) return;
    element('case').value = testCase;
    element('run').click();
  };
  addEventListener('focus', () => catchUp().catch(() => {}));
  addEventListener('beforeunload', (event) => {
    if (!draft.isSaved && !draft.isStored) event.preventDefault();
  });
  document.addEventListener('visibilitychange', () => draft.save());
}

// Until the draft has loaded, the editor is read only, so nothing can be typed over it.
async function start() {
  code.open(undefined);
  const answer = await draft.load().catch((error) => {
    throw new Error(`Your draft could not be loaded. ${error.message} Then reload this page.`);
  });
  code.show(answer.files, answer.provided);
  element('saved').textContent = answer.version > 0 ? 'Saved' : '';
  if (answer.hasKeptOne) warn('This browser had changes to an older draft. They are kept under Files and drafts.');
  connectControls();
  element('workspace').dataset.ready = true;
  if (lastJob) watch(lastJob, null);
}

reporting(start)();
