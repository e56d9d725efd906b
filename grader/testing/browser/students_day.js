// students_day.js URL STUDENT_TOKEN STAFF_TOKEN, in the folder of a ServerFixture.
const assert = require('assert');
const fs = require('fs');
const { codeIn, isSaved, look, openEditor, typeAtTop, withBrowser } = require('./browser.js');

const [url, studentToken, staffToken] = process.argv.slice(2);
const editor = `${url}/labs/double`;
const solution = fs.readFileSync('work/solution.cpp', 'utf8');

async function upload(page, text) {
  await page.getByRole('button', { name: 'Files and drafts' }).click();
  await page.locator('#files-dialog[open]').waitFor();
  await page.setInputFiles('#upload', { name: 'solution.cpp', mimeType: 'text/plain', buffer: Buffer.from(text) });
  await page.waitForFunction((wanted) => document.querySelector('.CodeMirror').CodeMirror.getValue() === wanted, text);
  await isSaved(page);
}

async function readHandout(profile) {
  const page = await profile.newPage();
  await page.goto(editor);
  await page.getByText('Open the invitation link').waitFor();
  await look(page, 'signed-out');
  await page.goto(`${url}/join/${studentToken}`);
  await look(page, 'home-empty');
  await page.getByRole('link', { name: 'Double it', exact: true }).click();
  await page.locator('.katex-display').waitFor();
  assert.strictEqual(await page.locator('.katex').count(), 2);
  await look(page, 'handout');
  await page.close();
}

async function checkRunAndSubmit(profile) {
  const page = await openEditor(profile, editor);
  await look(page, 'editor-empty');
  await upload(page, solution);
  await typeAtTop(page, '#error <img src=x onerror=alert(1)>');
  await page.keyboard.press('Control+Enter');
  await page.locator('.line-note').waitFor();
  assert.strictEqual(await page.locator('#result img').count(), 0);
  await look(page, 'editor-finding');

  // By keyboard: out of the editor, to the finding, and back to its line.
  await page.keyboard.press('Escape');
  for (let presses = 0; await page.evaluate(() => !document.activeElement.dataset.line); presses += 1) {
    assert(presses < 4, 'Tab does not leave the editor');
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
  await page.keyboard.press('Control+d');
  assert.strictEqual(await codeIn(page), solution);

  await upload(page, solution.replace('for (', 'std::printf("n is %zu\\n", n);\nfor ('));
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await page.locator('.printed', { hasText: 'n is 8192' }).waitFor();
  await look(page, 'editor-run');

  await page.getByRole('button', { name: 'Submit…' }).click();
  await page.getByText('This is attempt 1.').waitFor();
  await page.setInputFiles('#write-up', { name: 'report.md', mimeType: 'text/plain', buffer: Buffer.from('Mine.') });
  await look(page, 'submit');
  await page.locator('#submit-now').click();
  await page.getByText('That time counts').waitFor();
  await look(page, 'editor-waiting');
  await page.getByRole('link', { name: 'Submissions' }).click();
  await page.getByText('Score: 80 / 80').waitFor(); // With no reload.
  await look(page, 'submissions');
  await page.close();
}

async function keepDrafts(profile) {
  // A tab that is closed before it has reached the server.
  let page = await openEditor(profile, editor);
  await page.route('**/draft', (route) => route.abort());
  await typeAtTop(page, '// closed tab');
  await page.getByText('Saved in this browser only').waitFor();
  await profile.setOffline(true);
  await page.close();
  await profile.setOffline(false);
  page = await openEditor(profile, editor);
  assert.match(await codeIn(page), /closed tab/);

  // A sign-in that expires.
  await profile.clearCookies();
  await typeAtTop(page, '// signed out');
  await page.getByText('You are signed out').waitFor();
  await look(page, 'editor-signed-out');
  await profile.request.get(`${url}/join/${studentToken}`);
  await isSaved(page);

  // A second tab, which has not seen the first one's edit.
  const second = await openEditor(profile, editor);
  assert.match(await codeIn(second), /signed out/);
  await typeAtTop(page, '// first tab');
  await isSaved(page);
  await second.evaluate(() => document.querySelector('.CodeMirror').CodeMirror.replaceRange('// second tab\n', { line: 0, ch: 0 }));
  await second.getByText('Another tab or computer').waitFor();
  await second.getByRole('button', { name: 'Files and drafts' }).click();
  await second.locator('#files-dialog[open]').waitFor();
  await look(second, 'files');
  await second.getByRole('button', { name: 'Restore' }).first().click();
  await second.locator('.CodeMirror', { hasText: 'first tab' }).waitFor();
}

async function releaseMarks(student, staff) {
  const page = await staff.newPage();
  await page.goto(`${url}/join/${staffToken}`);
  await page.getByRole('link', { name: 'Staff' }).click();
  await look(page, 'staff');
  await page.getByRole('link', { name: 'Double it', exact: true }).click();
  await page.locator('b', { hasText: '80 / 80' }).waitFor();
  await look(page, 'staff-lab');

  fs.writeFileSync('term/labs/double/staff/policy.csv', 'setting,value\nmarks released,yes\n');
  const own = await student.newPage();
  await own.goto(url);
  await look(own, 'home-marked');
  await own.getByRole('link', { name: 'Read your feedback' }).click();
  await own.getByRole('link', { name: 'Open the full report' }).click();
  await own.getByText('Score: 80 / 80').waitFor();
  await own.goto(`${editor}/leaderboard`);
  await look(own, 'leaderboard-empty');
  await own.getByRole('link', { name: 'Your own computer' }).click();
  await look(own, 'own-computer');
  const [download] = await Promise.all([own.waitForEvent('download'), own.getByRole('button', { name: 'folder' }).click()]);
  assert.strictEqual(download.suggestedFilename(), 'double.zip');
  await own.getByRole('button', { name: 'Sign out' }).click();
  await own.getByText('You are not signed in').waitFor();
}

withBrowser(async (newProfile) => {
  const student = await newProfile();
  await readHandout(student);
  await checkRunAndSubmit(student);
  await keepDrafts(student);
  await releaseMarks(student, await newProfile());
});
