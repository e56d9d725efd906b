// A marker's page: saves its forms without a reload, works the keys, and tells the server that the
// page is open. What has been typed survives a refused save, and a save of another form.
import { pause, request, requestJson } from './request.js';

const work = document.getElementById('work');
const failure = document.getElementById('failure');
const dialog = () => document.getElementById('comment-dialog');
const forms = () => [...work.querySelectorAll('form[data-edit]')];
const formNamed = (name) => forms().find((form) => form.dataset.edit === name);

function isChanged(field) {
  if (field.type === 'radio') return field.checked && !field.defaultChecked;
  if (field.type === 'select-one') return !field.selectedOptions[0].defaultSelected;
  return ['text', 'textarea'].includes(field.type) && field.value !== field.defaultValue;
}

// The comment's form counts only while it is open.
const typedFields = (form) => (form.closest('dialog:not([open])') ? [] : [...form.elements].filter(isChanged));

function show(html, savedForm) {
  const unsaved = forms().filter((form) => form !== savedForm && typedFields(form).length > 0);
  const commentFile = unsaved.find((form) => form.closest('dialog'))?.elements['cell:file'].value;
  const typed = unsaved.map((form) => [form.dataset.edit, typedFields(form)]);
  const scrolled = work.querySelector('aside').scrollTop;
  work.innerHTML = html;
  if (commentFile !== undefined) openComment(commentFile, '');
  for (const [name, fields] of typed) {
    const form = formNamed(name);
    if (!form) continue;
    for (const { name: field, value } of fields) {
      if (form.elements[field]) form.elements[field].value = value;
    }
    form.closest('details')?.setAttribute('open', '');
  }
  work.querySelector('aside').scrollTop = scrolled;
}

function report(message) {
  const place = dialog()?.open ? dialog().querySelector('[role=alert]') : failure;
  place.textContent = message;
  place.hidden = message === '';
}

async function reload() {
  const page = new DOMParser().parseFromString(await (await request(location.href)).text(), 'text/html');
  show(page.getElementById('work').innerHTML);
}

async function save(form) {
  const body = new FormData(form);
  body.append('version', document.getElementById('version').value);
  work.ariaBusy = 'true';
  try {
    show(await (await request(location.href, { method: 'POST', body })).text(), form);
    report('');
    document.getElementById('saved').textContent = `Saved. ${document.getElementById('mark').textContent}`;
  } catch (error) {
    if (error.status === 409) await reload().catch(() => {});
    report(error.message);
  }
  work.ariaBusy = 'false';
}

function openComment(file, line) {
  const form = formNamed('comment');
  if (!form) return;
  form.elements['cell:file'].value = file;
  form.elements['cell:line'].value = line;
  dialog().showModal();
}

work.addEventListener('submit', (event) => {
  if (!event.target.dataset.edit) return;
  event.preventDefault();
  if (work.ariaBusy !== 'true') save(event.target);
});

work.addEventListener('click', ({ target }) => {
  const line = target.closest('.line');
  if (line && getSelection().isCollapsed) openComment(line.parentElement.dataset.file, line.dataset.line);
  if ('close' in target.dataset) dialog().close();
});

document.getElementById('new-comment').addEventListener('click', () => {
  const sources = [...work.querySelectorAll('.source')];
  const inView = sources.find((source) => source.getBoundingClientRect().bottom > 100) || sources[0];
  openComment(inView?.dataset.file ?? '', '');
});

document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (key === 'Enter' && (event.ctrlKey || event.metaKey)) target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest('input, textarea, select, dialog')) return;
  const button = [...document.querySelectorAll('[aria-keyshortcuts]')].find((one) => one.ariaKeyShortcuts === key);
  if (!button) return;
  event.preventDefault();
  button.click();
});

window.addEventListener('beforeunload', (event) => {
  if (forms().some((form) => typedFields(form).length > 0)) event.preventDefault();
});

window.addEventListener('pagehide', () => {
  request(`${work.dataset.claim}&leave`, { method: 'POST', keepalive: true }).catch(() => {});
});

// After a reload, the old page's leaving may reach the server after this page was made. So the
// first pause is short.
async function keepClaim() {
  for (let seconds = 1; ; seconds = 30) {
    await pause(seconds);
    const { others } = await requestJson(work.dataset.claim, { method: 'POST' }).catch(() => ({ others: [] }));
    const notice = document.getElementById('others');
    notice.querySelector('b').textContent = others.join(' and ');
    notice.hidden = others.length === 0;
  }
}

keepClaim();
