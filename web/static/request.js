// Requests to the server. A failure is an Error whose message says what to do.

const formToken = document.querySelector('meta[name=form-token]').content;

const signedOut = 'You are signed out. Sign in again in another tab, with your invitation link or your ' +
  'campus account. Then come back here.';

export async function request(path, options = {}) {
  let response;
  try {
    // Only a proxy redirects these requests, to its sign-in page.
    response = await fetch(path, { ...options, redirect: 'manual', headers: { 'X-Form-Token': formToken } });
  } catch (error) {
    throw new Error('The server cannot be reached. Check your connection, and try again.');
  }
  if (response.ok) return response;
  if (response.status === 401 || response.type === 'opaqueredirect') throw new Error(signedOut);
  const answer = await response.json().catch(() => ({}));
  const error = new Error(answer.message || `The server is not answering (status ${response.status}). Try again soon.`);
  error.status = response.status;
  throw error;
}

export async function requestJson(path, options) {
  return (await request(path, options)).json();
}

export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

// Replaces an element's content, and keeps the keyboard's place in it.
export function replaceContent(element, html) {
  const controls = () => [...element.querySelectorAll('a, button')];
  const place = controls().indexOf(document.activeElement);
  element.innerHTML = html;
  if (place >= 0) (controls()[place] || element.closest('[tabindex]')).focus({ preventScroll: true });
}

export function isFinished(element) {
  const panel = element.querySelector('[data-state]');
  return panel !== null && !['queued', 'running'].includes(panel.dataset.state);
}
