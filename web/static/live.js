// Keeps the part of a page that has the id `live` up to date, and works the buttons that post.
import { isFinished, pause, replaceContent, request } from './request.js';

async function keepUpToDate(live) {
  const notice = document.createElement('p');
  notice.className = 'notice warning';
  notice.setAttribute('role', 'alert');
  let shown = live.innerHTML;
  while (!isFinished(live)) {
    await pause(Number(live.dataset.refreshSeconds));
    if (document.hidden) continue;
    try {
      const page = new DOMParser().parseFromString(await (await request(location.href)).text(), 'text/html');
      const html = page.getElementById('live').innerHTML;
      if (html !== shown) replaceContent(live, html);
      shown = html;
      notice.remove();
    } catch (error) {
      notice.textContent = `This page may be out of date. ${error.message}`;
      live.before(notice);
    }
  }
}

document.addEventListener('click', async ({ target }) => {
  if (!target.dataset.post) return;
  try {
    await request(target.dataset.post, { method: 'POST' });
  } catch (error) {
    target.after(` ${error.message}`);
  }
});

const live = document.getElementById('live');
if (live) keepUpToDate(live);
